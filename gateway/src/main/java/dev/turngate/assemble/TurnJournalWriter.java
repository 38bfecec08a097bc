package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.turn.ExportRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;

/** Parcels on their way to the turn journal, gathered so that they share a sync. */
final class TurnJournalWriter {
  private final Journal turns;
  private final ClosedTurns closed;
  private final List<ExportRecord> records = new ArrayList<>();
  private final List<ByteBuffer> encoded = new ArrayList<>();
  private final Journal intake;
  private final AssemblyClock clock;
  private long bytes;

  TurnJournalWriter(Journal intake, Journal turns, ClosedTurns closed, AssemblyClock clock) {
    this.intake = intake;
    this.clock = clock;
    this.turns = turns;
    this.closed = closed;
  }

  /** Returns the time to put in a record that is made now. */
  long nowMillis() {
    return clock.nowMillis();
  }

  /** Returns the end of the intake journal to put in a record that is made now. */
  long intakeEnd() {
    return intake.end();
  }

  void add(List<? extends ExportRecord> more) {
    for (ExportRecord record : more) {
      records.add(record);
      encoded.add(record.encode());
      bytes += 2L * encoded.get(encoded.size() - 1).remaining();
    }
  }

  /** About how much memory it holds. */
  long bytes() {
    return bytes;
  }

  /** Keeps the parcels if it fails. */
  void flush() throws IOException {
    if (records.isEmpty()) {
      return;
    }
    long[] offsets;
    try {
      offsets = turns.append(List.copyOf(encoded)).join();
    } catch (CompletionException e) {
      throw new IOException("cannot write the turn journal: " + e.getCause(), e);
    }
    for (int i = 0; i < offsets.length; i++) {
      long next = i + 1 < offsets.length ? offsets[i + 1] : turns.end();
      closed.note(records.get(i), offsets[i], next);
    }
    records.clear();
    encoded.clear();
    bytes = 0;
  }
}
