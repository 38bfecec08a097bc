package dev.turngate.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.journal.FileJournal;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.route.Subscription;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.SignalRecord;
import dev.turngate.turn.TurnKey;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatcherTest {
  @TempDir Path folder;

  /**
   * The exporter's settings are asked for at every record, which makes them a place to inject a
   * failure.
   */
  @Test
  void failureAtAnyRecord_losesAndRepeatsNone() throws Exception {
    try (var turns = new FileJournal(folder, Long.MAX_VALUE, new SimpleMeterRegistry())) {
      var key = new TurnKey("default", TraceId.INVALID);
      turns
          .append(
              LongStream.range(0, 50)
                  .mapToObj(
                      i ->
                          new SignalRecord(
                                  Signal.LOGS,
                                  key,
                                  i,
                                  0,
                                  0,
                                  Map.of("out", 0),
                                  1,
                                  Compressed.of(Slice.of(new byte[30])))
                              .encode())
                  .toList())
          .join();
      var random = new Random(1);
      var exporter =
          new Exporter() {

            @Override
            public int batchBytes() {
              if (random.nextInt(3) == 0) {
                throw new OutOfMemoryError("injected");
              }
              return 100;
            }

            @Override
            public Sender sender(Signal signal, Checkpoint checkpoint) {
              throw new UnsupportedOperationException();
            }
          };
      var batcher =
          new Batcher(
              "out",
              turns,
              new Progress(turns.cursor("out", 0), e -> {}),
              exporter,
              new Subscription.Forward(Set.of(Signal.LOGS), null, null),
              Signal.LOGS);
      var seen = new ArrayList<Long>();
      int failures = 0;
      for (long end = 0; end < turns.end(); ) {
        try {
          Batch.Loaded loaded = batcher.poll(Duration.ZERO);
          assertThat(loaded.batch().from()).isEqualTo(end);
          loaded.records().forEach(record -> seen.add(record.timeMillis()));
          end = loaded.batch().to();
        } catch (OutOfMemoryError e) {
          failures++;
        }
      }
      assertThat(failures).isGreaterThan(10);
      assertThat(seen).isEqualTo(LongStream.range(0, 50).boxed().toList());
    }
  }
}
