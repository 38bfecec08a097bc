package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a start must read again. The intake cursor stays before the oldest record of any
 * open turn, and each revision names the intake that it covers. So a start first reads the earlier
 * revisions, and then replays the intake from the cursor and skips what they cover.
 */
final class Recovery implements AutoCloseable {
  final RecoveryMode mode;
  private final Journal intake;
  private final long from;

  /** Reads the revisions from before the start. It is null once they have all been read. */
  private Journal.@Nullable Reader earlier;

  /** For each turn, the last intake record that its revisions cover. */
  private Map<TurnKey, Long> covered = new HashMap<>();

  private volatile long end;

  Recovery(Journal intake, Journal.Cursor cursor, Journal.Reader earlier) {
    this.intake = intake;
    this.earlier = earlier;
    mode = RecoveryMode.of(intake);
    from = cursor.offset();
    end = mode.replayEnd(intake, cursor.note());
  }

  /**
   * Reads one step's worth of the earlier revisions into the index. Returns false once there are
   * none left.
   */
  boolean readEarlierRevisions(ClosedTurns closed) throws IOException {
    Journal.Reader reader = earlier;
    for (long bytes = 0; reader != null && bytes < Assembler.STEP_BYTES; reader.advance()) {
      Journal.Entry entry = reader.peek();
      if (entry == null) {
        closed.stalled.sort();
        close();
        break;
      }
      bytes += entry.bytes().view().length();
      ExportRecord record = ExportRecord.decode(entry.bytes().view());
      closed.note(record, entry.offset(), entry.next(), entry.bytes().view().length());
      if (record.intakeEnd() > from) {
        covered.merge(record.key(), record.coveredIntake(), Math::max);
        end = Math.min(intake.end(), Math.max(end, record.coveredIntake() + 1));
      }
    }
    return reader != null;
  }

  /** Returns the offset after the last record that is replayed. Any thread may call this. */
  long end() {
    return end;
  }

  /** Whether the record that was first written at {@code origin} is in the turn journal already. */
  boolean covers(TurnKey key, long origin) {
    return origin <= covered.getOrDefault(key, -1L);
  }

  /** Ends the replay if the intake has been read far enough, and returns whether it has. */
  boolean finishAt(long readPosition) {
    if (readPosition >= end) {
      covered = Map.of();
    }
    return readPosition >= end;
  }

  @Override
  public void close() {
    if (earlier != null) {
      earlier.close();
      earlier = null;
    }
  }
}
