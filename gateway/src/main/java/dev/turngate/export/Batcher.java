package dev.turngate.export;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Parcel;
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
   * @param unrouted how many new items in the stretch are not for this exporter
   * @param timeMillis when the first of them was made
   * @param oversize whether it is one parcel that is larger than a batch should be
   */
  record Batch(
      long from,
      long to,
      Map<Long, Parcel> parcels,
      long unrouted,
      long timeMillis,
      boolean oversize) {}

  /** An exporter that takes little still moves its cursor this often. */
  private static final long MAX_STRETCH_BYTES = 16 << 20;

  private final String name;
  private final Journal turns;
  private final Progress progress;
  private final Exporter exporter;
  private final Signal signal;
  private final Journal.Reader reader;
  private final Map<Long, Parcel> gathered = new TreeMap<>();
  private long from;
  private long to;
  private long bytes;
  private long unrouted;
  private long timeMillis;

  Batcher(String name, Journal turns, Progress progress, Exporter exporter, Signal signal) {
    this.name = name;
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
    reader.await(to > from ? Duration.ZERO : linger);
    long deadline = System.nanoTime() + linger.toNanos();
    while (bytes < exporter.batchBytes() && turns.bytesBetween(from, to) < MAX_STRETCH_BYTES) {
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
        reader.await(Duration.ofNanos(deadline - System.nanoTime()));
      }
    }
    return cut();
  }

  /** Returns the batch so far if this entry has to start the next. */
  private @Nullable Batch gather(Journal.Entry entry) {
    Parcel parcel = Parcel.decode(Slice.of(entry.bytes().copy()));
    Batch full = null;
    boolean due = parcel.signal() == signal && !isDone(parcel, entry.offset());
    if (due && !takes(parcel)) {
      unrouted +=
          parcel instanceof Revision revision && revision.kind() == Revision.Kind.RESENT
              ? 0
              : Parcel.news(List.of(parcel));
    } else if (due) {
      int size = parcel.body().plainBytes();
      full = bytes > 0 && bytes + size > exporter.batchBytes() ? cut() : null;
      timeMillis = gathered.isEmpty() ? parcel.timeMillis() : timeMillis;
      gathered.put(entry.offset(), parcel);
      bytes += size + 1; // A parcel with facts alone has no body, yet makes a batch.
    }
    to = entry.next();
    return full;
  }

  private boolean isDone(Parcel parcel, long offset) {
    return progress.isDone(offset) || progress.settledAt(offset) >= Math.max(1, parcel.count());
  }

  /** One that amends hears of every turn, since it may have one that no route would give it now. */
  private boolean takes(Parcel parcel) {
    boolean routed = parcel.takers().containsKey(name);
    return parcel instanceof Revision revision
        ? !revision.isEmpty()
            && (exporter.amends()
                ? routed || revision.kind() != Revision.Kind.RESENT
                : routed && revision.kind().isNews())
        : routed;
  }

  void close() {
    reader.close();
  }

  private Batch cut() {
    var batch =
        new Batch(
            from,
            to,
            new TreeMap<>(gathered),
            unrouted,
            timeMillis,
            bytes > 2L * exporter.batchBytes());
    gathered.clear();
    from = to;
    bytes = 0;
    unrouted = 0;
    return batch;
  }
}
