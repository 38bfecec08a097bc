package dev.turngate.export;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.Passage;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Cuts the turn journal into one exporter's batches, which follow one another without a gap. */
final class Batcher {
  /** How long a batch that is not full waits for company. */
  private static final Duration LINGER = Duration.ofMillis(100);

  /**
   * A stretch of the journal, and the parcels in it that the exporter takes, by their offsets.
   *
   * @param timeMillis when the first of them was made
   * @param oversize whether it is one parcel that is larger than a batch should be
   */
  record Batch(long from, long to, Map<Long, Parcel> parcels, long timeMillis, boolean oversize) {}

  private final Journal turns;
  private final Progress progress;
  private final Exporter exporter;
  private final Signal signal;
  private final Journal.Reader reader;
  private final Map<Long, Parcel> gathered = new TreeMap<>();
  private long from;
  private long to;
  private long bytes;
  private long timeMillis;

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
  Batch next(boolean patient) throws IOException, InterruptedException {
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
    if (takes(parcel) && !isDone(parcel, entry.offset)) {
      int size = parcel.body().plainBytes();
      full = bytes > 0 && bytes + size > exporter.batchBytes() ? cut() : null;
      timeMillis = gathered.isEmpty() ? parcel.timeMillis() : timeMillis;
      gathered.put(entry.offset, rest(parcel, progress.settledAt(entry.offset)));
      bytes += size + 1; // A parcel with facts alone has no body, yet makes a batch.
    }
    to = entry.next;
    return full;
  }

  private boolean isDone(Parcel parcel, long offset) {
    return progress.isDone(offset) || progress.settledAt(offset) >= Math.max(1, parcel.count());
  }

  /** What is left of a parcel that was delivered in part before a stop. */
  private Parcel rest(Parcel parcel, long settled) {
    if (settled == 0) {
      return parcel;
    }
    List<Item> items = Requests.items(parcel.body().plain());
    int skipped = 0;
    for (long count = 0; count < settled; skipped++) {
      count += signal.count(items.subList(skipped, skipped + 1));
    }
    return Passage.of(signal, items.subList(skipped, items.size()));
  }

  private boolean takes(Parcel parcel) {
    boolean amendment = parcel instanceof Revision revision && !revision.kind().isNews();
    boolean empty = parcel instanceof Revision revision && revision.isEmpty();
    return parcel.signal() == signal && !empty && (!amendment || exporter.amends());
  }

  private Batch cut() {
    var batch =
        new Batch(
            from, to, new TreeMap<>(gathered), timeMillis, bytes > 2L * exporter.batchBytes());
    gathered.clear();
    from = to;
    bytes = 0;
    return batch;
  }
}
