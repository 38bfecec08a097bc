package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.journal.SetAside;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.SignalRecord;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Sets aside the open turns that the assembler fails on at every try, so that the others go on. */
record FailingTurns(
    Journal intake, TurnJournalWriter writer, ClosedTurns closed, SetAside setAside) {
  /** About what a remembered span takes on the heap. */
  private static final long BYTES_PER_SPAN = 1000;

  /**
   * Throws if the turn is worth another try. Otherwise its records are now in a file, and a restart
   * skips them.
   */
  void giveUp(OpenTurn turn, Throwable fault) throws IOException {
    if (!SetAside.isHopeless(
        fault, ++turn.failures, turn.bytes + BYTES_PER_SPAN * closed.spans(turn.key))) {
      throw new IOException(
          "cannot assemble trace " + turn.key.traceId().hex() + ": " + fault, fault);
    }
    long last = turn.records.get(turn.records.size() - 1).origin();
    setAside.keep(
        "assemble-%s-%s-%d".formatted(turn.key.project(), turn.key.traceId().hex(), last),
        fault,
        file -> {
          for (OpenTurn.Held record : turn.records) {
            Slice bytes = intake.get(record.offset());
            (bytes == null ? Slice.EMPTY : IntakeRecord.decode(bytes).payload()).writeTo(file);
          }
        });
    writer.add(
        List.of(
            new SignalRecord(
                Signal.TRACES,
                turn.key,
                writer.nowMillis(),
                last,
                writer.intakeEnd(),
                Map.of(),
                0,
                Compressed.EMPTY)));
  }
}
