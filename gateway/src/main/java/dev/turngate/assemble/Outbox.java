package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.turn.Parcel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;

/** Parcels on their way to the turn journal, gathered so that they share a sync. */
final class Outbox {
  private final Journal turns;
  private final ClosedTurns closed;
  private final List<Parcel> parcels = new ArrayList<>();
  private final List<ByteBuffer> encoded = new ArrayList<>();
  private long bytes;

  Outbox(Journal turns, ClosedTurns closed) {
    this.turns = turns;
    this.closed = closed;
  }

  void add(List<? extends Parcel> more) {
    for (Parcel parcel : more) {
      parcels.add(parcel);
      encoded.add(parcel.encode());
      bytes += 2L * encoded.get(encoded.size() - 1).remaining();
    }
  }

  /** About how much memory it holds. */
  long bytes() {
    return bytes;
  }

  /** Keeps the parcels if it fails. */
  void flush() throws IOException {
    if (parcels.isEmpty()) {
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
      closed.note(parcels.get(i), offsets[i], next);
    }
    parcels.clear();
    encoded.clear();
    bytes = 0;
  }
}
