package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import java.io.IOException;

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

  private final Journal intake;
  private final Journal.Cursor cursor;
  private final RecoveryMode mode;
  private final OpenTurns open;
  private final ClosedTurns closed;
  private long lastMillis;

  Checkpointer(
      Journal intake,
      Journal.Cursor cursor,
      RecoveryMode mode,
      OpenTurns open,
      ClosedTurns closed) {
    this.intake = intake;
    this.cursor = cursor;
    this.mode = mode;
    this.open = open;
    this.closed = closed;
  }

  boolean isDue(long nowMillis) {
    return nowMillis - lastMillis >= Math.max(EVERY_MILLIS, open.all().size() / TURNS_PER_MILLI);
  }

  /**
   * Every revision must be durable by now, because the cursor passes the records that they came
   * from.
   */
  void checkpoint(long nowMillis, long readPosition, boolean caughtUp) throws IOException {
    lastMillis = nowMillis;
    try {
      cursor.commit(
          Compaction.run(open.all(), intake, readPosition, mode, mode.mayCompact(caughtUp)),
          mode.note(open.all()));
    } finally {
      closed.release(cursor.offset()); // On a full disk, this is what makes room.
    }
  }
}
