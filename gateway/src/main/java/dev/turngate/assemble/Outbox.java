package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;

/** Revisions on their way to the turn journal, gathered so that they share a sync. */
final class Outbox {
  private final Journal turns;
  private final ClosedTurns closed;
  private final List<Revision> revisions = new ArrayList<>();
  private final List<ByteBuffer> encoded = new ArrayList<>();
  private long bytes;

  Outbox(Journal turns, ClosedTurns closed) {
    this.turns = turns;
    this.closed = closed;
  }

  void add(List<Revision> more) {
    for (Revision revision : more) {
      revisions.add(revision);
      encoded.add(revision.encode());
      bytes += revision.body().frame().array().length;
    }
  }

  /** About how much memory it holds. */
  long bytes() {
    return bytes;
  }

  /** Keeps the revisions if it fails. */
  void flush() throws IOException {
    if (revisions.isEmpty()) {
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
      closed.note(revisions.get(i), offsets[i], next);
    }
    revisions.clear();
    encoded.clear();
    bytes = 0;
  }
}
