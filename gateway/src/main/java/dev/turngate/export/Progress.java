package dev.turngate.export;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.turngate.journal.Journal;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * What one exporter has delivered of one partition. Concurrent batches finish out of order, and a
 * batch that was split may finish in part. Both are saved in the cursor's note, so that a restart
 * repeats neither.
 *
 * <p>The note is a stored format with these lines. A reader ignores any other.
 *
 * <ul>
 *   <li>{@code FROM-TO}: the records in this range of offsets are done.
 *   <li>{@code OFFSET+COUNT}: the first items of this record are done.
 *   <li>{@code OFFSET:FROM-TO}: the items in this range of the record are done.
 *   <li>{@code =TEXT}: the sender's checkpoint.
 * </ul>
 *
 * <p>Items are counted in their signal's unit, so a metric takes one position for each of its
 * points.
 */
final class Progress implements Exporter.Checkpoint {
  private final Journal.Cursor cursor;
  private final Consumer<IOException> onUnsaved;

  /** The ranges of offsets beyond the cursor that are done. */
  private final RangeSet<Long> ahead = TreeRangeSet.create();

  /** For the offset of a record that is done in part, the positions of those items. */
  private final TreeMap<Long, BitSet> settled = new TreeMap<>();

  private String checkpoint = "";

  Progress(Journal.Cursor cursor, Consumer<IOException> onUnsaved) {
    this.cursor = cursor;
    this.onUnsaved = onUnsaved;
    cursor.note().lines().forEach(this::read);
  }

  private void read(String line) {
    String[] numbers = line.split("[-+:]", -1);
    if (line.startsWith("=")) {
      checkpoint = line.substring(1);
    } else if (line.matches("\\d+-\\d+")) {
      ahead.add(Range.closedOpen(Long.valueOf(numbers[0]), Long.valueOf(numbers[1])));
    } else if (line.matches("\\d+\\+\\d+")) {
      settle(Long.parseLong(numbers[0]), 0, Integer.parseInt(numbers[1]));
    } else if (line.matches("\\d+:\\d+-\\d+")) {
      settle(
          Long.parseLong(numbers[0]), Integer.parseInt(numbers[1]), Integer.parseInt(numbers[2]));
    }
  }

  long offset() {
    return cursor.offset();
  }

  synchronized boolean isDone(long offset) {
    return offset < cursor.offset() || ahead.contains(offset);
  }

  /** Returns a copy of the positions in the record whose items are delivered or parked. */
  synchronized BitSet settled(long offset) {
    BitSet known = settled.get(offset);
    return known == null ? new BitSet(0) : (BitSet) known.clone();
  }

  /** Marks some of a record's items as done. They are saved with the next {@link #save()}. */
  synchronized void settle(long offset, int from, int to) {
    settled.computeIfAbsent(offset, first -> new BitSet()).set(from, to);
  }

  /** Marks a range of offsets as done, and saves that. */
  synchronized void done(long from, long to) {
    finish(from, to);
    advance();
  }

  /**
   * Marks a batch's records as done, except those with an item that is not settled. The note then
   * has a line or two for each refused record, however many records the batch has.
   */
  synchronized void doneExcept(Batch batch, List<PendingItem> items) {
    Set<Long> unsettled =
        items.stream()
            .map(PendingItem::position)
            .filter(item -> !settled(item.offset()).get(item.from()))
            .map(PendingItem.Position::offset)
            .collect(Collectors.toSet());
    List<Long> offsets = batch.offsets();
    for (int i = 0; i < offsets.size(); i++) {
      if (!unsettled.contains(offsets.get(i))) {
        finish(offsets.get(i), i + 1 < offsets.size() ? offsets.get(i + 1) : batch.to());
      }
    }
    advance();
  }

  private void finish(long from, long to) {
    settled.subMap(from, to).clear();
    ahead.add(Range.closedOpen(from, to));
  }

  private void advance() {
    Range<Long> passed = ahead.rangeContaining(cursor.offset());
    long offset = passed == null ? cursor.offset() : passed.upperEndpoint();
    ahead.remove(Range.lessThan(offset));
    commit(offset);
  }

  synchronized void save() {
    commit(cursor.offset());
  }

  @Override
  public synchronized void save(String text) {
    set(text);
    save();
  }

  @Override
  public void sync() throws IOException {
    save();
    cursor.sync();
  }

  @Override
  public synchronized String get() {
    return checkpoint;
  }

  @Override
  public synchronized void set(String text) {
    checkpoint = text;
  }

  private void commit(long offset) {
    // Kafka keeps only the start of a long note, so the lines that prevent the most repeats come
    // first.
    var note = new StringJoiner("\n");
    if (!checkpoint.isEmpty()) {
      note.add("=" + checkpoint);
    }
    ahead
        .asRanges()
        .forEach(range -> note.add(range.lowerEndpoint() + "-" + range.upperEndpoint()));
    settled.forEach(
        (record, items) -> {
          for (int from = items.nextSetBit(0), to; from >= 0; from = items.nextSetBit(to)) {
            to = items.nextClearBit(from);
            note.add(from == 0 ? record + "+" + to : record + ":" + from + "-" + to);
          }
        });

    try {
      cursor.commit(offset, note.toString());
    } catch (IOException e) {
      onUnsaved.accept(e);
    }
  }
}
