package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.TurnState;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Moves the cursors of both journals past what a restart would no longer need, so that it can be
 * deleted.
 */
final class Checkpointer {
  private static final long EVERY_MILLIS = 1000;

  /**
   * A checkpoint looks at every open turn, so the interval grows by a millisecond for every five of
   * them.
   */
  private static final int TURNS_PER_MILLI = 5;

  /** A partition is busy if so much arrives between two checkpoints. */
  private static final long BUSY_BYTES = 2 << 20;

  /** A restart reads what slow turns keep on disk, and remembers each trace in that on the heap. */
  private static final long MAX_SPARE_BYTES =
      Math.min(1 << 29, Runtime.getRuntime().maxMemory() / 8);

  private final Journal intake;
  private final Journal.Cursor cursor;
  private final RecoveryMode mode;
  private final OpenTurns open;
  private final ClosedTurns closed;
  private final TurnJournalWriter writer;
  private final Assembler.Context context;
  private long lastMillis;
  private long lastPosition;

  Checkpointer(
      Journal intake,
      Journal.Cursor cursor,
      RecoveryMode mode,
      OpenTurns open,
      ClosedTurns closed,
      TurnJournalWriter writer,
      Assembler.Context context) {
    this.writer = writer;
    this.intake = intake;
    this.cursor = cursor;
    this.mode = mode;
    this.open = open;
    this.closed = closed;
    this.context = context;
    lastPosition = cursor.offset();
  }

  boolean isDue(long nowMillis) {
    return nowMillis - lastMillis >= Math.max(EVERY_MILLIS, open.all().size() / TURNS_PER_MILLI);
  }

  /**
   * Every revision must be durable by now, because the cursor passes the records that they came
   * from.
   */
  void checkpoint(long nowMillis, long readPosition, boolean caughtUp) throws IOException {
    long oldest = Compaction.oldest(open.all(), readPosition);
    boolean compacts = mode.mayCompact(caughtUp) && isTimeToCompact(oldest, readPosition);
    lastMillis = nowMillis;
    lastPosition = readPosition;
    try {
      cursor.commit(
          compacts ? Compaction.run(open.all(), intake, readPosition, mode) : oldest,
          mode.note(open.all()));
    } finally {
      closed.release(cursor.offset()); // On a full disk, this is what makes room.
    }
    copyStalledTurns();
    copyAlerts();
  }

  /**
   * In a busy partition, slow turns would be worth copying again every few seconds. There they wait
   * until they keep much on disk.
   */
  private boolean isTimeToCompact(long oldest, long readPosition) {
    long spareBytes =
        Math.min(
            context.lateBytes().getAsLong() / 4,
            MAX_SPARE_BYTES / Math.max(1, context.assemblerCount().getAsInt()));
    return intake.bytesBetween(lastPosition, readPosition) < BUSY_BYTES
        || intake.bytesBetween(oldest, readPosition) > spareBytes;
  }

  /**
   * An alert is remembered for as long as its turn is, which may be far longer than the late
   * window.
   */
  private void copyAlerts() throws IOException {
    Map<Long, TurnKey> old = closed.oldAlerts();
    for (var alert : old.entrySet()) {
      Revision revision =
          open.has(alert.getValue()) || closed.knows(alert.getValue())
              ? closed.read(alert.getKey())
              : null;
      if (revision != null) {
        writer.add(
            List.of(
                revision.copy(
                    alert.getKey(),
                    revision.release().state(),
                    writer.nowMillis(),
                    writer.intakeEnd())));
      }
    }
    writer.flush();
    old.keySet().forEach(closed.fired::remove);
  }

  /**
   * A stalled turn is remembered for far longer than its neighbours in the turn journal, so it
   * moves to the journal's end.
   */
  private void copyStalledTurns() throws IOException {
    for (StalledTurns.Held held : closed.worthCopying(Compaction.MAX_BYTES_AT_ONCE)) {
      Revision revision = closed.read(held.offset());
      if (revision == null) {
        closed.stalled.drop(held);
      } else {
        // The copy may outlast the revision that made the turn final, and a restart must not take
        // it for stalled again.
        TurnState state =
            closed.stalled.isFinal(held.key()) ? TurnState.FINAL : revision.release().state();
        writer.add(
            List.of(revision.copy(held.origin(), state, writer.nowMillis(), writer.intakeEnd())));
        writer.flushIfFull();
      }
    }
    writer.flush();
  }
}
