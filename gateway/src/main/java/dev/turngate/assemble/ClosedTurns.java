package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.util.ArrayDeque;

/**
 * Where the revisions of recent turns are, so that a late span finds its turn and a repeated one is
 * known. Only offsets are kept in memory; the turn journal keeps the rest for as long.
 */
final class ClosedTurns {
  /** Takes a turn's earlier revisions, one at a time, since together they may be large. */
  interface Visitor {
    void accept(Revision revision) throws IOException;
  }

  /** The turn journal up to {@code next} was written by then, when the intake ended there. */
  private record Watermark(long timeMillis, long intakeEnd, long next) {}

  private static final long WATERMARK_EVERY_MILLIS = 1000;

  private final Journal turns;
  private final Journal.Cursor kept;
  private final TurnSettings settings;
  private final RevisionIndex index;
  private final ArrayDeque<Watermark> watermarks = new ArrayDeque<>();

  /** These watermarks are past the late window, but a replay may still need their records. */
  private final ArrayDeque<Watermark> expired = new ArrayDeque<>();

  private long windowStart;

  ClosedTurns(Journal turns, Journal.Cursor kept, TurnSettings settings) {
    this.turns = turns;
    this.kept = kept;
    this.settings = settings;
    index = new RevisionIndex(settings.maxTurns());
    windowStart = kept.offset();
  }

  /** Adds a record to the index. Records must be added in the journal's order. */
  void note(ExportRecord record, long offset, long next) {
    long time = record.timeMillis();
    Watermark last = watermarks.peekLast();
    if (last != null
        && last.timeMillis() / WATERMARK_EVERY_MILLIS == time / WATERMARK_EVERY_MILLIS) {
      watermarks.removeLast();
    }
    watermarks.add(new Watermark(time, record.intakeEnd(), next));
    if (record instanceof Revision revision
        && !revision.isEmpty()
        && revision.kind() != Revision.Kind.OPEN) {
      index.add(
          index.hash(revision.key()), offset, (int) revision.summary().figures().get(Figure.SPANS));
    }
  }

  boolean knows(TurnKey key) {
    return index.latest(index.hash(key)) != RevisionIndex.NONE;
  }

  /** How many spans the turn had at its latest revision; 0 if it is not known. */
  int spans(TurnKey key) {
    int slot = index.latest(index.hash(key));
    return slot == RevisionIndex.NONE ? 0 : index.turnSpans(slot);
  }

  /** Visits the turn's revisions within the late window, newest first, up to the most spans. */
  void recall(TurnKey key, Visitor visitor) throws IOException {
    long spans = 0;
    for (int slot = index.latest(index.hash(key));
        slot != RevisionIndex.NONE && spans < Versions.MAX_SPANS;
        slot = index.before(slot)) {
      Slice bytes = turns.get(index.offset(slot));
      if (bytes != null
          && ExportRecord.decode(bytes) instanceof Revision revision
          && revision.key().equals(key)) {
        visitor.accept(revision);
        spans += revision.kind() == Revision.Kind.RESENT ? 0 : revision.count();
      }
    }
  }

  /**
   * Forgets the turns whose late window has passed, and older ones until the rest fit in so many
   * bytes.
   */
  void expire(long nowMillis, long maxBytes) {
    while (!watermarks.isEmpty()
        && (watermarks.getFirst().timeMillis() <= nowMillis - settings.lateWindow().toMillis()
            || turns.bytesBetween(windowStart, turns.end()) > maxBytes)) {
      expired.add(watermarks.removeFirst());
      windowStart = expired.getLast().next();
    }
    index.dropBefore(windowStart);
  }

  /** Lets go of the revisions that have expired and that no replay from this offset would need. */
  void release(long intakeCursor) throws IOException {
    long done = kept.offset();
    while (!expired.isEmpty() && expired.getFirst().intakeEnd() <= intakeCursor) {
      done = expired.removeFirst().next();
    }
    kept.commit(done, "");
  }
}
