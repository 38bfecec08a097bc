package dev.turngate.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.journal.FileJournal;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Slice;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgressTest {
  @Test
  void oneRefusedItemAmongManyRecords_leavesAShortNote(@TempDir Path folder) throws IOException {
    try (var journal = new FileJournal(folder, 1 << 20, new SimpleMeterRegistry())) {
      Journal.Cursor cursor = journal.cursor("a", 0);
      var progress =
          new Progress(
              cursor,
              e -> {
                throw new UncheckedIOException(e);
              });
      List<Long> offsets = LongStream.range(0, 500).boxed().toList();
      var item = new Item(Envelope.of("", ""), Slice.EMPTY);
      var items = new ArrayList<PendingItem>();
      for (long offset : offsets) {
        items.add(new PendingItem(new PendingItem.Position(offset, 0, 1), null, item));
        items.add(new PendingItem(new PendingItem.Position(offset, 1, 2), null, item));
        progress.settle(offset, 0, offset == 7 ? 1 : 2);
      }
      progress.doneExcept(new Batch(0, 500, offsets, 0, 0, 0, 0), items);
      assertThat(cursor.offset()).isEqualTo(7);
      assertThat(cursor.note()).isEqualTo("8-500\n7+1");
    }
  }
}
