package dev.turngate.export;

import dev.turngate.journal.Journal;
import java.io.IOException;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What one exporter has delivered. Concurrent batches finish out of order, so the ranges that are
 * done beyond the cursor are saved beside it, and a restart does not repeat them.
 */
final class Progress {
  private final Journal.Cursor cursor;
  private final TreeMap<Long, Long> ahead = new TreeMap<>();

  Progress(Journal.Cursor cursor) {
    this.cursor = cursor;
    cursor
        .note()
        .lines()
        .map(range -> range.split("-", 2))
        .forEach(ends -> ahead.put(Long.valueOf(ends[0]), Long.valueOf(ends[1])));
  }

  long offset() {
    return cursor.offset();
  }

  synchronized boolean isDone(long offset) {
    var range = ahead.floorEntry(offset);
    return offset < cursor.offset() || (range != null && offset < range.getValue());
  }

  synchronized void done(long from, long to) throws IOException {
    var before = ahead.floorEntry(from);
    long start = before != null && before.getValue() >= from ? before.getKey() : from;
    long end = to;
    for (var next = ahead.ceilingEntry(start);
        next != null && next.getKey() <= end;
        next = ahead.ceilingEntry(start)) {
      end = Math.max(end, next.getValue());
      ahead.remove(next.getKey());
    }
    long offset = cursor.offset();
    if (start <= offset) {
      offset = Math.max(offset, end);
    } else {
      ahead.put(start, end);
    }
    cursor.commit(
        offset,
        ahead.entrySet().stream()
            .map(range -> range.getKey() + "-" + range.getValue())
            .collect(Collectors.joining("\n")));
  }
}
