package dev.turngate.assemble;

import com.google.common.collect.SetMultimap;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The index entry of a turn that has spans waiting: where they are on disk, and since when. */
final class OpenTurn {
  /**
   * One intake record.
   *
   * @param origin the offset it was first written at, which is its name and gives its order
   * @param offset where its latest copy is
   */
  record Held(long origin, long offset, int bytes, int spans) {
    Held movedTo(long copy) {
      return new Held(origin, copy, bytes, spans);
    }
  }

  private static final int LARGE_BYTES = 4 << 20;
  private static final int MAX_PART_SPANS = Versions.MAX_SPANS / 2;
  private static final int LARGE_SPANS = 1000;
  private static final int SPANS_PER_MILLI = 5;
  private static final Comparator<Held> BY_ORIGIN = Comparator.comparingLong(Held::origin);

  final TurnKey key;
  final List<Held> records = new ArrayList<>(2);
  final long openedMillis;
  long lastMillis;
  long bytes;
  long spans;

  /**
   * Whether a span with no parent, or with a remote one, may have arrived. Without one, the turn
   * cannot be whole.
   */
  boolean sawEntry;

  /** Whether it has been read and found to have an agent, a generation or a tool. */
  boolean isAgentWork;

  /** A large turn has this from its first reading. */
  @Nullable LargeTurnReader reader;

  /** How many of its spans the store has been shown. */
  int previewed;

  /** How many the list of arrivals has heard of. */
  long reported;

  /**
   * The origins of the records that hold logs, by the key of each log's span. It is null until
   * there is one.
   */
  @Nullable SetMultimap<Long, Long> logs;

  /** This is null until a filter has dropped one of its spans. */
  @Nullable DroppedSpans dropped;

  /** How often its release has failed. */
  int failures;

  /** When it is due, if that was postponed. */
  long dueMillis;

  OpenTurn(TurnKey key, long openedMillis) {
    this.key = key;
    this.openedMillis = openedMillis;
  }

  /** Returns false if this is a copy of a record that the turn has, and notes its new place. */
  boolean hold(Held record) {
    int at = Collections.binarySearch(records, record, BY_ORIGIN);
    if (at >= 0) {
      records.set(at, record);
      return false;
    }
    records.add(-at - 1, record);
    bytes += record.bytes();
    spans += record.spans();
    return true;
  }

  /**
   * An amendment costs as much as the whole turn. So a few late spans of a large turn wait for
   * more, and the work per span stays the same however large it grows.
   */
  long worthAmendingAt(long releasedSpans) {
    return releasedSpans < LARGE_SPANS || spans >= releasedSpans / 4
        ? 0
        : openedMillis + releasedSpans / SPANS_PER_MILLI;
  }

  /** Whether its spans are read from the journal one record at a time. */
  boolean isLarge() {
    return bytes > LARGE_BYTES;
  }

  /** Whether the facts of its spans would take too much of the heap if it grew further. */
  boolean hasTooManySpans() {
    return spans >= MAX_PART_SPANS;
  }

  /** Returns all its records, or the oldest if it has too many spans. */
  List<Held> nextPart() {
    long partSpans = 0;
    int count = 0;
    while (count < records.size() && partSpans < MAX_PART_SPANS) {
      partSpans += records.get(count++).spans();
    }
    return List.copyOf(records.subList(0, count));
  }

  void drop(List<Held> part) {
    records.subList(0, part.size()).clear();
    if (logs != null) {
      logs.values().removeIf(origin -> origin <= part.get(part.size() - 1).origin());
    }
    reader = null;
    previewed = 0;
    for (Held record : part) {
      bytes -= record.bytes();
      spans -= record.spans();
      reported = Math.max(0, reported - record.spans());
    }
  }

  /** Returns where the latest copy is of the record that was first written at {@code origin}. */
  long offsetOf(long origin) {
    return records
        .get(Collections.binarySearch(records, new Held(origin, 0, 0, 0), BY_ORIGIN))
        .offset();
  }
}
