package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.TurnState;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where the revisions of recent turns are, so that a late span finds its turn and a repeated one is
 * known. Only offsets are kept in memory; the turn journal keeps the rest for as long.
 */
final class ClosedTurns {
  /** Takes a turn's earlier revisions, one at a time, since together they may be large. */
  interface Visitor {
    void accept(Revision revision, long offset) throws IOException;
  }

  /** The turn journal up to {@code next} was written by then, when the intake ended there. */
  private record Watermark(long timeMillis, long intakeEnd, long next) {}

  private static final long WATERMARK_EVERY_MILLIS = 1000;

  private final Journal turns;
  private final Journal.Cursor kept;
  private final TurnSettings settings;
  private final RevisionIndex index;
  private final UnfinishedReleases unfinished;
  private final ArrayDeque<Watermark> watermarks = new ArrayDeque<>();

  /** These watermarks are past the late window, but a replay may still need their records. */
  private final ArrayDeque<Watermark> expired = new ArrayDeque<>();

  private long windowStart;

  /** Before this offset, only the revisions of stalled turns are needed. */
  private long unneededBefore;

  final StalledTurns stalled;
  final FiredAlerts fired = new FiredAlerts();
  private final Callers callers;

  ClosedTurns(Journal turns, Journal.Cursor kept, TurnSettings settings, Callers callers) {
    this.callers = callers;
    stalled = new StalledTurns(settings);
    this.turns = turns;
    this.kept = kept;
    this.settings = settings;
    index = new RevisionIndex(settings.maxTurns());
    unfinished =
        new UnfinishedReleases(settings.idleTimeout().plus(settings.grace()).multipliedBy(2));
    windowStart = kept.offset();
    unneededBefore = windowStart;
  }

  /** Adds a record to the index. Records must be added in the journal's order. */
  void note(ExportRecord record, long offset, long next, int bytes) {
    long time = record.timeMillis();
    Watermark last = watermarks.peekLast();
    if (last != null
        && last.timeMillis() / WATERMARK_EVERY_MILLIS == time / WATERMARK_EVERY_MILLIS) {
      watermarks.removeLast();
    }
    watermarks.add(new Watermark(time, record.intakeEnd(), next));
    if (record instanceof Revision revision && revision.kind() == Revision.Kind.ALERT) {
      fired.add(revision, offset);
    } else if (record instanceof Revision revision && revision.kind() != Revision.Kind.OPEN) {
      note(revision, offset, bytes);
    }
  }

  private void note(Revision revision, long offset, int bytes) {
    TurnKey key = revision.key();
    Revision.Release release = revision.release();
    callers.learn(key.project(), release.calledServices());
    if (!release.isCopy()) {
      unfinished.note(revision, offset);
    }
    if (release.state() != TurnState.FINAL || release.isCopy() || stalled.has(key)) {
      if (!stalled.has(key)) {
        offsets(key)
            .forEach(
                earlier ->
                    stalled.add(
                        new StalledTurns.Held(key, earlier, earlier, 0), revision.timeMillis()));
      }
      stalled.add(
          new StalledTurns.Held(key, release.isCopy() ? release.copyOf() : offset, offset, bytes),
          revision);
    }
    if (!release.isCopy() && (!revision.isEmpty() || stalled.has(key))) {
      index.add(index.hash(key), offset, revision.traceSpans());
    }
  }

  boolean knows(TurnKey key) {
    return stalled.has(key) || index.latest(index.hash(key)) != RevisionIndex.NONE;
  }

  /** How many spans the turn had at its latest revision; 0 if it is not known. */
  int spans(TurnKey key) {
    int slot = index.latest(index.hash(key));
    return stalled.has(key)
        ? stalled.spans(key)
        : slot == RevisionIndex.NONE ? 0 : index.turnSpans(slot);
  }

  /** Returns the offsets of the turn's revisions, newest first. */
  private List<Long> offsets(TurnKey key) {
    if (stalled.has(key)) {
      return stalled.offsets(key);
    }
    var offsets = new ArrayList<Long>();
    for (int slot = index.latest(index.hash(key));
        slot != RevisionIndex.NONE;
        slot = index.before(slot)) {
      offsets.add(index.offset(slot));
    }
    return offsets;
  }

  /** Visits the turn's remembered revisions, newest first, up to the most spans. */
  void recall(TurnKey key, Visitor visitor) throws IOException {
    long spans = 0;
    for (var offsets = offsets(key).iterator(); offsets.hasNext() && spans < Versions.MAX_SPANS; ) {
      long offset = offsets.next();
      Revision revision = read(offset);
      if (revision != null && revision.key().equals(key)) {
        visitor.accept(revision, offset);
        spans +=
            revision.kind() == Revision.Kind.RESENT || revision.kind() == Revision.Kind.ROWS
                ? 0
                : revision.count();
      }
    }
  }

  /** Returns null if the disk has damaged the revision. */
  @Nullable Revision read(long offset) throws IOException {
    Slice bytes = turns.get(offset);
    return bytes != null && ExportRecord.decode(bytes) instanceof Revision revision
        ? revision
        : null;
  }

  /**
   * Returns the oldest revisions of stalled turns, if they keep more of others' records on disk
   * than copying them costs.
   */
  List<StalledTurns.Held> worthCopying(long maxBytes) {
    var oldest = new ArrayList<StalledTurns.Held>();
    long bytes = 0;
    for (StalledTurns.Held held : stalled.before(unneededBefore)) {
      if (bytes >= maxBytes
          || (oldest.isEmpty()
              && turns.bytesBetween(held.offset(), unneededBefore) < 2 * stalled.bytes())) {
        break;
      }
      oldest.add(held);
      bytes += held.bytes() == 0 ? RevisionBuilder.CHUNK_BYTES : held.bytes();
    }
    return oldest;
  }

  /**
   * Forgets the turns whose late window has passed, and older ones until the rest fit in so many
   * bytes.
   */
  void expire(long nowMillis, long maxBytes, Predicate<TurnKey> isOpen) {
    long needed = unfinished.firstNeeded(nowMillis, isOpen);
    while (!watermarks.isEmpty()
        && watermarks.getFirst().next() <= needed
        && (watermarks.getFirst().timeMillis() <= nowMillis - settings.lateWindow().toMillis()
            || turns.bytesBetween(windowStart, turns.end()) > maxBytes)) {
      expired.add(watermarks.removeFirst());
      windowStart = expired.getLast().next();
    }
    index.dropBefore(windowStart);
  }

  /** Lets go of the revisions that have expired and that no replay from this offset would need. */
  void release(long intakeCursor) throws IOException {
    while (!expired.isEmpty() && expired.getFirst().intakeEnd() <= intakeCursor) {
      unneededBefore = expired.removeFirst().next();
    }
    long needed =
        stalled.before(unneededBefore).stream()
            .findFirst()
            .map(StalledTurns.Held::offset)
            .orElse(unneededBefore);
    kept.commit(fired.before(needed).keySet().stream().findFirst().orElse(needed), "");
  }

  /** Returns the alerts that alone keep their part of the journal on disk, by their offsets. */
  Map<Long, TurnKey> oldAlerts() {
    return Map.copyOf(fired.before(unneededBefore));
  }
}
