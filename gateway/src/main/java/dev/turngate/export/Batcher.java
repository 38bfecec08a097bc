package dev.turngate.export;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.route.Subscription;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the turn journal into one exporter's batches, which follow one another without a gap. One
 * thread at a time may use it.
 */
final class Batcher {
  /** An exporter that takes little still moves its cursor this often. */
  private static final long MAX_RANGE_BYTES = 16 << 20;

  private final String name;
  private final Journal turns;
  private final Progress progress;
  private final Exporter exporter;
  private final Subscription subscription;
  private final Signal signal;
  private final Journal.Reader reader;
  private final Map<Long, ExportRecord> gathered = new TreeMap<>();
  private long from;
  private long bytes;
  private long unrouted;

  /** When the gathered records have waited long enough for more. */
  private long dueNanos;

  Batcher(
      String name,
      Journal turns,
      Progress progress,
      Exporter exporter,
      Subscription subscription,
      Signal signal) {
    this.subscription = subscription;
    this.name = name;
    this.signal = signal;
    this.turns = turns;
    this.progress = progress;
    this.exporter = exporter;
    from = progress.offset();
    reader = turns.read(from);
  }

  /**
   * Returns the next batch, or null if none is ready within the timeout. A zero timeout does not
   * let a batch linger. If this throws, a later call goes on from the same record.
   */
  Batch.@Nullable Loaded poll(Duration timeout) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (!gatherAvailable()) {
      long now = System.nanoTime();
      if (!gathered.isEmpty() && (timeout.isZero() || now - dueNanos >= 0)) {
        break;
      }
      if (now - deadline >= 0) {
        return gathered.isEmpty() && reader.position() > from ? cut() : null;
      }
      reader.await(
          Duration.ofNanos(
              Math.min(deadline - now, gathered.isEmpty() ? Long.MAX_VALUE : dueNanos - now)));
    }
    return cut();
  }

  /**
   * Returns the next batch without the journal's last {@code leaveBytes} before {@code end}, or
   * null if only those are left.
   */
  Batch.@Nullable Loaded pollOldest(long end, long leaveBytes) throws IOException {
    gatherWhile(() -> turns.bytesBetween(reader.position(), end) > leaveBytes);
    return reader.position() > from ? cut() : null;
  }

  /**
   * Reads up to the journal's end. Returns true if it stopped earlier, because the batch has to be
   * cut.
   */
  private boolean gatherAvailable() throws IOException {
    return gatherWhile(
            () ->
                (!gathered.isEmpty() && System.nanoTime() - dueNanos < 0)
                    || turns.bytesBetween(from, reader.position()) < MAX_RANGE_BYTES)
        || bytes >= exporter.batchBytes();
  }

  /** Returns whether it stopped before the journal's end. */
  private boolean gatherWhile(BooleanSupplier mayGoOn) throws IOException {
    for (Journal.Entry entry; (entry = reader.peek()) != null; reader.advance()) {
      if (!mayGoOn.getAsBoolean() || !gather(entry)) {
        return true;
      }
    }
    return false;
  }

  /** Returns false if the record does not fit, and has to start the next batch. */
  private boolean gather(Journal.Entry entry) {
    if (ExportRecord.signalOf(entry.bytes().view()) != signal) {
      return true;
    }
    ExportRecord record = ExportRecord.decode(entry.bytes().view());
    if ((record instanceof Revision revision && revision.release().isCopy())
        || progress.isDone(entry.offset())) {
      return true;
    }
    if (!takes(record)) {
      unrouted += isResent(record) ? 0 : ExportRecord.countNew(List.of(record));
      return true;
    }
    // Normalizing adds about as much as the resolution has. A record may have no body.
    long size =
        (record.body().plainBytes() == 0
                ? entry.bytes().view().length()
                : record.body().plainBytes())
            + 1L
            + (record instanceof Revision revision && subscription.normalizes()
                ? revision.resolved().plainBytes()
                : 0);
    if (bytes > 0 && bytes + size > exporter.batchBytes()) {
      return false;
    }
    dueNanos = gathered.isEmpty() ? System.nanoTime() + exporter.linger().toNanos() : dueNanos;
    gathered.put(entry.offset(), record);
    bytes += size;
    return true;
  }

  private boolean takes(ExportRecord record) {
    boolean routed = record.destinations().containsKey(name);
    return record instanceof Revision revision
        ? !revision.isEmpty()
            && !revision.release().withdrawn().contains(name)
            && subscription.takes(revision, routed)
        : routed;
  }

  private static boolean isResent(ExportRecord record) {
    return record instanceof Revision revision && revision.kind() == Revision.Kind.RESENT;
  }

  private Batch.Loaded cut() {
    List<ExportRecord> records = List.copyOf(gathered.values());
    var loaded =
        new Batch.Loaded(
            new Batch(
                from,
                reader.position(),
                List.copyOf(gathered.keySet()),
                unrouted,
                records.stream().filter(Batcher::isResent).mapToLong(ExportRecord::count).sum(),
                records.isEmpty() ? 0 : records.get(0).timeMillis(),
                bytes),
            records);
    gathered.clear();
    from = reader.position();
    bytes = 0;
    unrouted = 0;
    return loaded;
  }

  /**
   * Reads a batch's records again. One that the disk has damaged since is left out, which the
   * journal reports.
   */
  Batch.Loaded reload(Batch batch) throws IOException {
    var offsets = new ArrayList<Long>();
    var records = new ArrayList<ExportRecord>();
    for (long offset : batch.offsets()) {
      Slice record = progress.isDone(offset) ? null : turns.get(offset);
      if (record != null) {
        offsets.add(offset);
        records.add(ExportRecord.decode(record));
      }
    }
    return batch.with(offsets, records);
  }

  void close() {
    reader.close();
  }
}
