package dev.turngate.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turngate.otlp.Slice;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileJournalTest {
  @TempDir Path folder;
  final SimpleMeterRegistry meters = new SimpleMeterRegistry();

  private FileJournal open() throws IOException {
    return new FileJournal(folder, Long.MAX_VALUE, meters);
  }

  private static CompletableFuture<long[]> append(Journal journal, String... records) {
    return journal.append(
        Arrays.stream(records).map(r -> ByteBuffer.wrap(r.getBytes(UTF_8))).toList());
  }

  private static List<String> all(Journal journal) throws IOException {
    var records = new ArrayList<String>();
    Journal.Reader reader = journal.read(0);
    for (Journal.Entry entry; (entry = reader.peek()) != null; reader.advance()) {
      records.add(entry.bytes().view().text());
    }
    return records;
  }

  private Path written(String... records) throws IOException {
    try (var journal = open()) {
      append(journal, records).join();
    }
    return Segment.list(folder).get(0);
  }

  @Test
  void records_ofAnySize_areReadInOrderAndByOffset() throws IOException {
    String large = "x".repeat(3_000_001);
    try (var journal = open()) {
      long[] offsets = append(journal, "a", "", large, "b").join();
      assertThat(journal.get(offsets[2])).isEqualTo(Slice.of(large));
      assertThat(journal.get(offsets[3])).isEqualTo(Slice.of("b"));
      assertThat(journal.get(offsets[0]).array())
          .as("keeps no more than itself")
          .hasSize(journal.get(offsets[0]).length());
    }
    try (var journal = open()) {
      assertThat(all(journal)).containsExactly("a", "", large, "b");
    }
  }

  @Test
  void appendsThatQueueUp_shareASync() throws IOException {
    try (var journal = open()) {
      List<CompletableFuture<long[]>> appends;
      synchronized (journal) { // Holds the writer up, as a slow sync would.
        appends = IntStream.range(0, 100).mapToObj(i -> append(journal, "r" + i)).toList();
        assertThat(appends).noneMatch(CompletableFuture::isDone);
        assertThat(all(journal)).isEmpty();
      }
      appends.forEach(CompletableFuture::join);
      assertThat(all(journal)).hasSize(100);
      assertThat(meters.get("turngate.journal.sync").timer().count()).isBetween(1L, 2L);
    }
  }

  @Test
  void tailTornAtAnyByte_isCutAndWrittenOver() throws IOException {
    Path file = written("whole", "torn");
    byte[] bytes = Files.readAllBytes(file);
    for (int lost = 1; lost < Frames.HEADER_BYTES + 4; lost++) {
      Files.write(file, Arrays.copyOf(bytes, bytes.length - lost));
      try (var journal = open()) {
        append(journal, "next").join();
        assertThat(all(journal)).containsExactly("whole", "next");
      }
    }
  }

  @Test
  void tailOfZeroes_isNoRecord() throws IOException {
    Path file = written("whole");
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 4096));
    try (var journal = open()) {
      assertThat(all(journal)).containsExactly("whole");
    }
  }

  @Test
  void damageInTheMiddle_isSetAsideAndTheRestIsRead() throws IOException {
    Path file = written("first", "second", "third");
    byte[] bytes = Files.readAllBytes(file);
    bytes[new String(bytes, ISO_8859_1).indexOf("second")] = 'S';
    Files.write(file, bytes);
    try (var journal = open()) {
      assertThat(all(journal)).containsExactly("first", "third");
    }
    assertThat(folder.resolve("17.damaged")).content(ISO_8859_1).endsWith("Second");
  }

  @Test
  void files_goOnceEveryCursorHasPassedThem() throws IOException {
    try (var journal = open()) {
      Journal.Cursor fast = journal.cursor("fast", 0);
      Journal.Cursor slow = journal.cursor("slow/one", 0);
      append(journal, "old").join();
      fast.commit(journal.end(), "a note");
      journal.trim();
      assertThat(all(journal)).containsExactly("old");

      slow.commit(journal.end(), "");
      journal.trim();
      append(journal, "new").join();
      assertThat(all(journal)).containsExactly("new");
    }
    try (var journal = open()) {
      Journal.Cursor fast = journal.cursor("fast", 0);
      assertThat(fast.offset()).isEqualTo(journal.start()).isPositive();
      assertThat(fast.note()).isEqualTo("a note");
    }
  }

  @Test
  void newerFormat_isRefusedUntouched() throws IOException {
    Path file = written("record");
    byte[] newer = Arrays.copyOf(Files.readAllBytes(file), 100);
    newer[7] = Segment.FORMAT + 1;
    Files.write(file, newer);
    assertThatThrownBy(this::open).hasMessageContaining("newer Turngate");
    assertThat(file).hasBinaryContent(newer);
  }

  @Test
  void olderFormat_isRaised_soThatItsReleaseRefusesTheFolder(@TempDir Path other)
      throws IOException {
    Path file =
        Files.write(
            other.resolve("0".repeat(20) + ".log"), new byte[] {'T', 'G', 'J', 'L', 0, 0, 0, 1});
    new FileJournal(other, 1 << 20, new SimpleMeterRegistry()).close();
    assertThat(Files.readAllBytes(file))
        .containsExactly('T', 'G', 'J', 'L', 0, 0, 0, Segment.FORMAT);
  }
}
