package dev.turngate.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.otlp.Slice;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What both kinds of journal promise. */
public abstract class JournalsContract {
  protected final SimpleMeterRegistry meters = new SimpleMeterRegistry();

  /** The same journals each time within one test, with one partition. */
  protected abstract Journals open() throws Exception;

  /** Work on the partition. */
  protected interface Use {
    void accept(Journal partition) throws Exception;
  }

  protected void consume(String consumer, Use use) throws Exception {
    var given = new CompletableFuture<Journal>();
    try (Journals journals = open()) {
      Closeable membership =
          journals.join(
              Journals.Stage.INTAKE,
              consumer,
              partition -> {
                given.complete(partition.apply(Journals.Stage.INTAKE));
                return () -> {};
              });
      try {
        use.accept(given.get(60, TimeUnit.SECONDS));
      } finally {
        membership.close();
      }
    }
  }

  protected void accept(String... records) throws Exception {
    try (Journals journals = open()) {
      journals
          .accept(
              Stream.of(records)
                  .map(text -> new Journals.Keyed(Slice.of("key"), Slice.of(text).buffer()))
                  .toList())
          .join();
    }
  }

  protected static List<String> from(Journal journal, long offset) throws IOException {
    var records = new ArrayList<String>();
    try (Journal.Reader reader = journal.read(offset)) {
      for (Journal.Entry entry; (entry = reader.peek()) != null; reader.advance()) {
        assertThat(journal.get(entry.offset())).isEqualTo(entry.bytes().view());
        records.add(entry.bytes().view().text());
      }
      assertThat(reader.position()).isEqualTo(journal.end());
    }
    return records;
  }

  @Test
  void recordsOfAnySize_comeBackInOrder_andByOffset() throws Exception {
    String large = "0123456789".repeat(350_001);
    accept("a", large, "", "b");
    consume(
        "one",
        journal -> {
          long[] offsets =
              journal
                  .append(List.of(Slice.of(large + "!").buffer(), Slice.of("c").buffer()))
                  .join();
          assertThat(
                  from(journal, journal.start())
                      .equals(List.of("a", large, "", "b", large + "!", "c")))
              .isTrue();
          assertThat(from(journal, offsets[0]).equals(List.of(large + "!", "c"))).isTrue();
        });
  }

  @Test
  void eachConsumer_resumesAtItsOwnCursor_withItsNote() throws Exception {
    accept("a", "b");
    consume("one", journal -> journal.cursor("one", 0).commit(journal.end(), "noted"));
    accept("c");
    consume(
        "one",
        journal -> {
          Journal.Cursor cursor = journal.cursor("one", 0);
          assertThat(cursor.note()).isEqualTo("noted");
          assertThat(from(journal, cursor.offset())).containsExactly("c");
          assertThat(journal.bytesBetween(cursor.offset(), journal.end())).isPositive();
        });
    consume(
        "other",
        journal ->
            assertThat(from(journal, journal.cursor("other", 0).offset()))
                .containsExactly("a", "b", "c"));
  }

  @Test
  void releasedCursor_movesNoMore() throws Exception {
    accept("a");
    consume(
        "one",
        journal -> {
          Journal.Cursor cursor = journal.cursor("one", 0);
          cursor.release();
          cursor.commit(journal.end(), "");
        });
    consume("one", journal -> assertThat(journal.cursor("one", 0).offset()).isZero());
  }

  @Test
  @Timeout(60)
  void waitingReader_wakesForANewRecord() throws Exception {
    consume(
        "one",
        journal -> {
          try (Journal.Reader reader = journal.read(journal.end())) {
            assertThat(reader.peek()).isNull();
            var appended =
                CompletableFuture.runAsync(
                    () -> journal.append(List.of(Slice.of("new").buffer())).join(),
                    CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS));
            reader.await(Duration.ofMinutes(2));
            assertThat(reader.peek().bytes().view().text()).isEqualTo("new");
            appended.join();
          }
        });
  }

  @Test
  void recordThatWasNotAdvancedPast_comesAgain() throws Exception {
    accept("a", "b");
    consume(
        "one",
        journal -> {
          try (Journal.Reader reader = journal.read(journal.start())) {
            assertThat(reader.peek().bytes().view().text()).isEqualTo("a");
            assertThat(reader.position()).isEqualTo(journal.start());
            assertThat(reader.peek().bytes().view().text()).isEqualTo("a");
            reader.advance();
            assertThat(reader.peek().bytes().view().text()).isEqualTo("b");
          }
        });
  }
}
