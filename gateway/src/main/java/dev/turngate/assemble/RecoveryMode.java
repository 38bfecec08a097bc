package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import java.time.Clock;
import java.util.Collection;

/**
 * The ways in which recovery depends on whether senders could append to the intake journal while
 * its assembler was down.
 */
enum RecoveryMode {
  /** Nothing arrived during the downtime, so the open turns get fresh deadlines. */
  EXCLUSIVE {
    @Override
    long startMillis(Clock clock) {
      return clock.millis();
    }

    @Override
    boolean replaysTime() {
      return false;
    }

    @Override
    long replayEnd(Journal intake, String note) {
      return intake.end();
    }

    @Override
    String note(Collection<OpenTurn> open) {
      return "";
    }

    @Override
    boolean mayCompact(boolean caughtUp) {
      return true;
    }

    @Override
    long compactionStart(Journal intake, long oldestOpen) {
      return intake.start();
    }
  },

  /**
   * Other nodes went on receiving, so arrival times still count, and the replay ends where the last
   * owner had got to.
   */
  SHARED {
    @Override
    long startMillis(Clock clock) {
      return 0;
    }

    @Override
    boolean replaysTime() {
      return true;
    }

    @Override
    long replayEnd(Journal intake, String note) {
      return note.isEmpty() ? 0 : Long.parseLong(note);
    }

    @Override
    String note(Collection<OpenTurn> open) {
      return Long.toString(
          open.stream()
              .flatMap(turn -> turn.records.stream())
              .mapToLong(record -> record.offset() + 1)
              .max()
              .orElse(0));
    }

    /** A copy made while behind would put the next owner's replay end far ahead. */
    @Override
    boolean mayCompact(boolean caughtUp) {
      return caughtUp;
    }

    @Override
    long compactionStart(Journal intake, long oldestOpen) {
      return oldestOpen;
    }
  };

  static RecoveryMode of(Journal intake) {
    return intake.isShared() ? SHARED : EXCLUSIVE;
  }

  /** Returns the time that the assembly clock starts at. */
  abstract long startMillis(Clock clock);

  /** Whether a replayed record moves the assembly clock to its arrival time. */
  abstract boolean replaysTime();

  /**
   * Returns how far a replay must read at least. {@code note} was saved beside the intake cursor.
   */
  abstract long replayEnd(Journal intake, String note);

  /** Returns what to save beside the intake cursor. */
  abstract String note(Collection<OpenTurn> open);

  abstract boolean mayCompact(boolean caughtUp);

  /**
   * Returns the offset from which the journal is freed if every open turn is copied forward. A file
   * is freed from its start.
   */
  abstract long compactionStart(Journal intake, long oldestOpen);
}
