package dev.turngate.assemble;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.turngate.journal.Journal;
import dev.turngate.testing.Assembly;
import dev.turngate.testing.Seen;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnfinishedReleasesTest {
  private static final String FIRST_FILE = "0".repeat(20) + ".log";
  private static final int FILE_HEADER_BYTES = 8;

  @TempDir Path folder;

  @Test
  void releaseThatACrashCutShort_repeatsNoSpan_afterAStopLongerThanTheLateWindow()
      throws IOException {
    String large = "x".repeat(1_500_000);
    try (var assembly = new Assembly(folder, Assembly.DEFAULTS)) {
      assembly.append(chat(2, 1).with("p", large), chat(3, 1).with("p", large), agent(1, 0, "a"));
      byte[] intake = Files.readAllBytes(folder.resolve("intake").resolve(FIRST_FILE));
      assembly.after(Assembly.GRACE);
      long last = offsets(assembly.turns).max().orElseThrow();
      assembly.close();

      MoreFiles.deleteDirectoryContents(
          folder.resolve("intake"), RecursiveDeleteOption.ALLOW_INSECURE);
      Files.write(folder.resolve("intake").resolve(FIRST_FILE), intake);
      try (var turns =
          FileChannel.open(folder.resolve("turns").resolve(FIRST_FILE), StandardOpenOption.WRITE)) {
        turns.truncate(FILE_HEADER_BYTES + last);
      }
      assembly.clock.advance(Assembly.LATE_WINDOW.multipliedBy(2));
      assembly.start();
      assembly.rewind(last);

      assertThat(Assembly.forwarded(assembly.after(Assembly.GRACE)))
          .extracting(Seen::id)
          .containsExactly(3L, 1L);
    }
  }

  private static LongStream offsets(Journal journal) throws IOException {
    LongStream.Builder offsets = LongStream.builder();
    try (Journal.Reader reader = journal.read(0)) {
      for (Journal.Entry entry; (entry = reader.peek()) != null; reader.advance()) {
        offsets.add(entry.offset());
      }
    }
    return offsets.build();
  }
}
