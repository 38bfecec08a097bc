package dev.turngate.gateway;

import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.journal.FileJournal;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The receiver lets no broken span in, so these tests write theirs straight into the journal. */
class SetAsideTest {
  @TempDir Path folder;

  /** Returns a request whose one span has the field cut short. */
  private static Slice broken(int field) {
    Item span =
        Requests.items(Slice.of(TestSpan.request(chat(1, 0).trace(9)).toByteArray())).get(0);
    Slice bytes =
        new ProtoWriter(0).raw(span.bytes()).bytes(field, Slice.of(new byte[] {10, 99})).slice();
    return Requests.encode(List.of(new Item(span.envelope(), bytes)));
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        Arguments.of("intake", Slice.of(new byte[] {10, 99})),
        Arguments.of("assemble", broken(Span.ATTRIBUTES_FIELD_NUMBER)),
        Arguments.of("traces.file", broken(Span.LINKS_FIELD_NUMBER)));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void recordThatAlwaysFails_isSetAside_andTheOthersGoOn(String stage, Slice request)
      throws IOException {
    try (var gateway =
        new TestGateway(
            folder,
            "exporters: {file: {path: '${env:DIR}/out.jsonl'}}\nroutes: [{to: [file], content: drop}]")) {
      gateway.close();
      try (var intake =
          new FileJournal(
              folder.resolve("data/intake"), Long.MAX_VALUE, new SimpleMeterRegistry())) {
        intake
            .append(
                List.of(
                    new IntakeRecord(
                            IntakeRecord.Kind.SPANS,
                            "default",
                            gateway.clock.millis(),
                            new TraceId(0, 9),
                            IntakeRecord.ORIGINAL,
                            0,
                            request)
                        .encode()))
            .join();
      }
      gateway.start();
      gateway.client().send(chat(2, 0));
      gateway.drain();
      gateway.close();
      gateway.start();
      gateway.client().send(chat(3, 0).trace(2));
      gateway.drain();

      assertThat(Seen.in(folder.resolve("out.jsonl"))).extracting(Seen::id).containsExactly(2L, 3L);
      assertThat(gateway.client().metric("set_aside_files")).isEqualTo(1);
      File kept = folder.resolve("data/set-aside").toFile().listFiles()[0];
      assertThat(kept.getName()).startsWith(stage + "-");
      assertThat(kept.length()).isGreaterThanOrEqualTo(request.length());
    }
  }
}
