package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the revisions of recent turns are, so that a late span finds its turn and a repeated one is
 * known. Only offsets are kept in memory; the turn journal keeps the rest for as long.
 */
final class ClosedTurns {
  /** A turn's revisions, newest first. */
  private static final class Written {
    final long offset;
    final long timeMillis;
    @Nullable Written earlier;

    Written(long offset, long timeMillis, @Nullable Written earlier) {
      this.offset = offset;
      this.timeMillis = timeMillis;
      this.earlier = earlier;
    }
  }

  /** Takes a turn's earlier revisions, one at a time, since together they may be large. */
  interface Visitor {
    void accept(Revision revision) throws IOException;
  }

  /** The turn journal up to {@code next} was written by then, when the intake ended there. */
  private record Mark(long timeMillis, long intakeEnd, long next) {}

  private static final long MARK_EVERY_MILLIS = 1000;

  private final Journal turns;
  private final Journal.Cursor kept;
  private final TurnSettings settings;
  private final Map<TurnKey, Written> latest = new LinkedHashMap<>();
  private final ArrayDeque<Mark> marks = new ArrayDeque<>();
  private long expiredMillis = Long.MIN_VALUE;

  ClosedTurns(Journal turns, Journal.Cursor kept, TurnSettings settings) {
    this.turns = turns;
    this.kept = kept;
    this.settings = settings;
  }

  /** Parcels must be noted in the journal's order. */
  void note(Parcel parcel, long offset, long next) {
    long time = parcel.timeMillis();
    Mark last = marks.peekLast();
    if (last != null && last.timeMillis() / MARK_EVERY_MILLIS == time / MARK_EVERY_MILLIS) {
      marks.removeLast();
    }
    marks.add(new Mark(time, parcel.intakeEnd(), next));
    if (parcel instanceof Revision revision
        && !revision.isEmpty()
        && revision.kind() != Revision.Kind.OPEN) {
      latest.put(revision.key(), new Written(offset, time, latest.remove(revision.key())));
      if (latest.size() > settings.maxTurns()) {
        latest.remove(latest.keySet().iterator().next());
      }
    }
  }

  boolean knows(TurnKey key) {
    return latest.containsKey(key);
  }

  /** Visits the turn's revisions within the late window, newest first, up to the most spans. */
  void recall(TurnKey key, Visitor visitor) throws IOException {
    long spans = 0;
    for (Written at = latest.get(key); at != null && isKept(at); at = at.earlier) {
      byte[] bytes = turns.get(at.offset);
      if (bytes != null) {
        var revision = (Revision) Parcel.decode(bytes);
        visitor.accept(revision);
        spans += revision.kind() == Revision.Kind.RESENT ? 0 : revision.count();
      }
      if (spans >= Versions.MAX_SPANS || (at.earlier != null && !isKept(at.earlier))) {
        at.earlier = null;
      }
    }
  }

  private boolean isKept(Written revision) {
    return revision.timeMillis > expiredMillis && revision.offset >= kept.offset();
  }

  /**
   * Forgets the turns whose late window has passed, and older ones until the rest fit in so many
   * bytes.
   */
  void expire(long nowMillis, long maxBytes) {
    expiredMillis = Math.max(expiredMillis, nowMillis - settings.lateWindow().toMillis());
    long start = kept.offset();
    for (var older = marks.iterator(); turns.end() - start > maxBytes && older.hasNext(); ) {
      Mark mark = older.next();
      expiredMillis = Math.max(expiredMillis, mark.timeMillis());
      start = mark.next();
    }
    for (var turns = latest.values().iterator(); turns.hasNext() && !isKept(turns.next()); ) {
      turns.remove();
    }
  }

  /** Lets go of the revisions that have expired and that no replay from this offset would need. */
  void release(long intakeCursor) throws IOException {
    long done = kept.offset();
    while (!marks.isEmpty()
        && marks.getFirst().timeMillis() <= expiredMillis
        && marks.getFirst().intakeEnd() <= intakeCursor) {
      done = marks.removeFirst().next();
    }
    kept.commit(done, "");
  }
}
