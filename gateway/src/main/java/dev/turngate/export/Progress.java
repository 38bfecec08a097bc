package dev.turngate.export;

import dev.turngate.journal.Journal;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one exporter has delivered. Concurrent batches finish out of order, and one that was split
 * may finish in part. Both are saved beside the cursor, so that a restart repeats neither.
 */
final class Progress {
  private final Journal.Cursor cursor;

  /** Ranges beyond the cursor that are done, saved as "from-to". */
  private final TreeMap<Long, Long> ahead = new TreeMap<>();

  /** For a parcel's offset, how much at its start is done, saved as "offset+count". */
  private final TreeMap<Long, Long> begun = new TreeMap<>();

  Progress(Journal.Cursor cursor) {
    this.cursor = cursor;
    for (String line : cursor.note().lines().toList()) {
      String[] numbers = line.split("[-+]", 2);
      (line.contains("-") ? ahead : begun).put(Long.valueOf(numbers[0]), Long.valueOf(numbers[1]));
    }
  }

  long offset() {
    return cursor.offset();
  }

  synchronized boolean isDone(long offset) {
    var range = ahead.floorEntry(offset);
    return offset < cursor.offset() || (range != null && offset < range.getValue());
  }

  synchronized long settledAt(long offset) {
    return begun.getOrDefault(offset, 0L);
  }

  /** Adds to what is settled of each parcel. */
  synchronized void settle(Map<Long, Long> counts) throws IOException {
    counts.forEach((offset, count) -> begun.merge(offset, count, Long::sum));
    save(cursor.offset());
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
    begun.subMap(from, to).clear();
    if (start > cursor.offset()) {
      ahead.put(start, end);
    }
    save(start > cursor.offset() ? cursor.offset() : Math.max(cursor.offset(), end));
  }

  private void save(long offset) throws IOException {
    cursor.commit(
        offset,
        Stream.concat(lines(ahead, "-"), lines(begun, "+")).collect(Collectors.joining("\n")));
  }

  private static Stream<String> lines(Map<Long, Long> pairs, String sign) {
    return pairs.entrySet().stream().map(pair -> pair.getKey() + sign + pair.getValue());
  }
}
