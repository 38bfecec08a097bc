package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a start must read again. The intake cursor stays before the oldest record of any open turn,
 * and each revision names the intake that it covers, so a start reads on from the cursor and skips
 * what is covered.
 *
 * <p>A journal of its own is replayed to its end. A shared one grew meanwhile, maybe by much, so
 * there the replay ends where the last owner had got to.
 */
final class Replay implements AutoCloseable {
  private final Journal intake;
  private final long from;

  /** The revisions from before the start that are yet to be recalled. */
  private Journal.@Nullable Reader history;

  /** For each turn, the last intake record that its revisions cover. */
  private Map<TurnKey, Long> covered = new HashMap<>();

  private volatile long end;

  Replay(Journal intake, Journal.Cursor cursor, Journal.Reader history) {
    this.intake = intake;
    this.history = history;
    from = cursor.offset();
    end =
        !intake.isShared()
            ? intake.end()
            : cursor.note().isEmpty() ? 0 : Long.parseLong(cursor.note());
  }

  /**
   * What to save beside the cursor: how far the next owner must read to find these turns' latest
   * copies.
   */
  String note(Collection<OpenTurn> open) {
    return !intake.isShared()
        ? ""
        : Long.toString(
            open.stream()
                .flatMap(turn -> turn.records.stream())
                .mapToLong(record -> record.offset() + 1)
                .max()
                .orElse(0));
  }

  /** Reads about so many bytes of the earlier revisions. Returns false once there are none left. */
  boolean recall(ClosedTurns closed, long maxBytes) throws IOException {
    Journal.Reader reader = history;
    for (long bytes = 0; reader != null && bytes < maxBytes; ) {
      Journal.Entry entry = reader.peek();
      if (entry == null) {
        close();
        break;
      }
      bytes += entry.bytes().length();
      Parcel parcel = Parcel.decode(entry.bytes());
      closed.note(parcel, entry.offset(), entry.next());
      if (parcel.intakeEnd() > from) {
        covered.merge(parcel.key(), parcel.coveredIntake(), Math::max);
        end = Math.min(intake.end(), Math.max(end, parcel.coveredIntake() + 1));
      }
      reader.advance();
    }
    return reader != null;
  }

  /** The offset after the last record that is read again. For any thread. */
  long end() {
    return end;
  }

  boolean covers(TurnKey key, long origin) {
    return origin <= covered.getOrDefault(key, -1L);
  }

  /** Once the intake has been read up to its end. */
  void finish() {
    covered = Map.of();
  }

  @Override
  public void close() {
    if (history != null) {
      history.close();
      history = null;
    }
  }
}
