package dev.turngate.follow;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.ProtoWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Named notes that outlive the process, in a journal: each change is appended, and now and then all
 * are.
 */
final class StateLog {
  private static final int SPARE_RECORDS = 1000;

  private final Journal journal;
  private final Journal.Cursor cursor;
  private final Map<String, String> notes = new HashMap<>();
  private long records;

  StateLog(Journal journal, String consumer) throws IOException {
    this.journal = journal;
    cursor = journal.cursor(consumer, journal.start());
  }

  Map<String, String> load() throws IOException {
    try (Journal.Reader reader = journal.read(cursor.offset())) {
      for (Journal.Entry entry; (entry = reader.peek()) != null; reader.advance()) {
        records++;
        var fields = new Fields(entry.bytes().view(), 2);
        notes.compute(fields.text(1), (name, old) -> fields.textOrNull(2));
      }
    }
    return notes;
  }

  /** Returns once the note is durable. A null note removes the name. */
  void put(String name, @Nullable String note) throws IOException {
    if (Objects.equals(note, notes.get(name))) {
      return;
    }
    append(List.of(encode(name, note)));
    notes.compute(name, (same, old) -> note);
    if (++records > 2L * notes.size() + SPARE_RECORDS) {
      long start = journal.end();
      append(
          notes.entrySet().stream().map(each -> encode(each.getKey(), each.getValue())).toList());
      cursor.commit(start, "");
      records = notes.size();
    }
  }

  private static ByteBuffer encode(String name, @Nullable String note) {
    return new ProtoWriter(0).text(1, name).text(2, note).slice().buffer();
  }

  private void append(List<ByteBuffer> more) throws IOException {
    try {
      journal.append(more).join();
    } catch (CompletionException e) {
      throw new IOException("cannot save its progress: " + e.getCause(), e);
    }
  }
}
