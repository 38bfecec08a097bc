package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.ExportRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;

/** Gathers records for the turn journal, so that many share one sync. */
final class TurnJournalWriter {
  private final Journal turns;
  private final ClosedTurns closed;
  private final List<ExportRecord> records = new ArrayList<>();
  private final List<ByteBuffer> encoded = new ArrayList<>();
  private final Journal intake;
  private final AssemblyClock clock;
  private final BooleanSupplier savesRoom;
  private long bytes;

  TurnJournalWriter(
      Journal intake,
      Journal turns,
      ClosedTurns closed,
      AssemblyClock clock,
      BooleanSupplier savesRoom) {
    this.savesRoom = savesRoom;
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

  /**
   * Compresses the body of a record that is made now. {@code isKept} is whether a store will keep
   * the frame.
   */
  Compressed compress(Slice body, boolean isKept) {
    return isKept || savesRoom.getAsBoolean() ? Compressed.of(body) : Compressed.quickly(body);
  }

  void add(List<? extends ExportRecord> more) {
    for (ExportRecord record : more) {
      ByteBuffer buffer = record.encode();
      records.add(record);
      encoded.add(buffer);
      bytes += 2L * buffer.remaining();
    }
  }

  /** Writes the waiting records if they take much memory. */
  void flushIfFull() throws IOException {
    if (bytes >= Assembler.STEP_BYTES) {
      flush();
    }
  }

  /** Returns once the records are durable. If it throws, they are kept for the next call. */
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
      closed.note(records.get(i), offsets[i], next, encoded.get(i).limit());
    }
    records.clear();
    encoded.clear();
    bytes = 0;
  }
}
