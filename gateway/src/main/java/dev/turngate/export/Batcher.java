package dev.turngate.export;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Signal;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts the turn journal into one exporter's batches, which follow one another without a gap. */
final class Batcher {
  /** How long a batch that is not full waits for company. */
  private static final Duration LINGER = Duration.ofMillis(100);

  /** A stretch of the journal, and the parcels in it that the exporter takes. */
  record Batch(long from, long to, List<Parcel> parcels) {}

  private final Journal turns;
  private final Progress progress;
  private final Exporter exporter;
  private final Signal signal;
  private final Journal.Reader reader;
  private final List<Parcel> gathered = new ArrayList<>();
  private long from;
  private long to;
  private long bytes;

  Batcher(Journal turns, Progress progress, Exporter exporter, Signal signal) {
    this.signal = signal;
    this.turns = turns;
    this.progress = progress;
    this.exporter = exporter;
    from = progress.offset();
    to = from;
    reader = turns.read(from);
  }

  /** The stretch is empty if nothing came. After an error, what was gathered is still here. */
  synchronized Batch next(boolean patient) throws IOException, InterruptedException {
    Duration linger = patient ? LINGER : Duration.ZERO;
    turns.await(from, linger);
    long deadline = System.nanoTime() + linger.toNanos();
    while (bytes < exporter.batchBytes()) {
      Journal.Entry entry = reader.next();
      if (entry != null) {
        Batch full = gather(entry);
        if (full != null) {
          return full;
        }
      } else if (bytes == 0 || System.nanoTime() >= deadline) {
        to = reader.position();
        break;
      } else {
        turns.await(reader.position(), Duration.ofNanos(deadline - System.nanoTime()));
      }
    }
    return cut();
  }

  /** Returns the batch so far if this entry has to start the next. */
  private @Nullable Batch gather(Journal.Entry entry) {
    Parcel parcel = Parcel.decode(entry.bytes);
    Batch full = null;
    if (takes(parcel) && !progress.isDone(entry.offset)) {
      int size = parcel.body().plainBytes();
      full = bytes > 0 && bytes + size > exporter.batchBytes() ? cut() : null;
      gathered.add(parcel);
      bytes += size + 1; // A parcel with facts alone has no body, yet makes a batch.
    }
    to = entry.next;
    return full;
  }

  private boolean takes(Parcel parcel) {
    boolean amendment =
        parcel instanceof Revision revision && revision.kind() == Revision.Kind.AMENDED;
    boolean empty = parcel instanceof Revision revision && revision.isEmpty();
    return parcel.signal() == signal && !empty && (!amendment || exporter.amends());
  }

  private Batch cut() {
    var batch = new Batch(from, to, List.copyOf(gathered));
    gathered.clear();
    from = to;
    bytes = 0;
    return batch;
  }
}
