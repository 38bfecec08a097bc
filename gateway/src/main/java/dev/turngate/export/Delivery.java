package dev.turngate.export;

import dev.turngate.journal.Journal;
import dev.turngate.journal.SetAside;
import dev.turngate.otlp.Signal;
import dev.turngate.privacy.Erasures;
import dev.turngate.route.Preparer;
import dev.turngate.route.Subscription;
import dev.turngate.turn.ExportRecord;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds one signal to one exporter from one partition of the turn journal. Each of its threads
 * holds one batch at a time, so a destination that is down costs a few batches of memory and no
 * more.
 */
final class Delivery {
  private static final Logger log = LoggerFactory.getLogger(Delivery.class);

  /** How late an idle thread notices a retry that is due, or a stop. */
  static final Duration POLL = Duration.ofMillis(100);

  /** What the deliveries of one exporter and signal have in common, whatever their partition. */
  record Shared(
      String name,
      Exporter exporter,
      Subscription subscription,
      Signal signal,
      Backoff backoff,
      ParkedItems parked,
      AnswerHistory history,
      Semaphore requests,
      ExportMeters meters,
      Supplier<Preparer> preparer,
      Supplier<Erasures> erasures,
      AtomicLong lastAcceptedMillis,
      SetAside setAside,
      Clock clock) {
    /** The name of their cursors, which is part of the stored format. */
    String consumer() {
      return signal.label() + "." + name;
    }
  }

  final DeliveryStatus status;
  private final Shared shared;
  private final Journal turns;
  private final Journal.Cursor cursor;
  private final Progress progress;
  private final Batcher batcher;
  private final Retrier retrier;
  private final RetryQueue retries;
  private final BatchSender sender;

  /** For each batch that is not finished, by its offset: when its first record was made. */
  private final ConcurrentSkipListMap<Long, Long> unfinished = new ConcurrentSkipListMap<>();

  /** Only one batch that is much larger than usual is in memory at a time. */
  private final Semaphore oversize = new Semaphore(1);

  private final int threads;
  private final CountDownLatch finished;
  private volatile boolean started;
  private volatile boolean stopping;
  private volatile long stopByNanos;

  /** A batch to try. {@code refused} is null on its first try. */
  private record Work(Batch.Loaded loaded, @Nullable RefusedBatch refused) {}

  /** An exporter that is new to this data folder starts with the turns that close from now on. */
  Delivery(Shared shared, Journal turns, int threads) throws IOException {
    this.shared = shared;
    this.turns = turns;
    this.threads = threads;
    status = new DeliveryStatus(shared.name(), shared.meters().failures, shared.clock());
    cursor = turns.cursor(shared.consumer(), turns.end());
    progress = new Progress(cursor, status::unsaved);
    batcher =
        new Batcher(
            shared.name(),
            turns,
            progress,
            shared.exporter(),
            shared.subscription(),
            shared.signal());
    retrier = new Retrier(shared.backoff(), status);
    retries = new RetryQueue(shared.backoff(), shared.history());
    sender =
        new BatchSender(
            shared,
            progress,
            retrier,
            status,
            this::mayGoOn,
            () -> retries.isEmpty() && !retrier.isRetrying());
    finished = new CountDownLatch(threads);
  }

  void start() {
    started = true;
    for (int i = 0; i < threads; i++) {
      var thread = new Thread(this::run, "export-" + shared.name() + "-" + i);
      thread.setDaemon(true);
      thread.start();
    }
  }

  private void run() {
    try {
      while (mayGoOn()) {
        boolean draining = stopping;
        Work work = take(draining);
        if (work != null) {
          try {
            deliver(work);
          } finally {
            oversize.release(isOversize(work) ? 1 : 0);
          }
        } else if (draining) {
          return;
        }
      }
    } catch (Retrier.Stopped e) {
      stopByNanos = System.nanoTime(); // The other threads need not try.
    } finally {
      finished.countDown();
    }
  }

  private boolean mayGoOn() {
    return !stopping || System.nanoTime() - stopByNanos < 0;
  }

  /** While one thread waits for room for an oversize batch, no other reads a further one. */
  private synchronized @Nullable Work take(boolean draining) throws Retrier.Stopped {
    RefusedBatch refused = draining ? null : retries.poll();
    Batch.Loaded loaded =
        retrier.<Batch.@Nullable Loaded>retryUntilDone(
            () ->
                refused == null
                    ? nextBatch(draining ? Duration.ZERO : POLL)
                    : batcher.reload(refused.batch));
    Work work = loaded == null ? null : new Work(loaded, refused);
    oversize.acquireUninterruptibly(work != null && isOversize(work) ? 1 : 0);
    return work;
  }

  private Batch.@Nullable Loaded nextBatch(Duration timeout)
      throws IOException, InterruptedException {
    if (retries.mayTakeNewBatch()) {
      return batcher.poll(timeout);
    }
    Thread.sleep(timeout.toMillis());
    return null;
  }

  private boolean isOversize(Work work) {
    return work.loaded().batch().bytes() > 2L * shared.exporter().batchBytes();
  }

  private void deliver(Work work) throws Retrier.Stopped {
    Batch batch = work.loaded().batch();
    if (!batch.offsets().isEmpty()) {
      unfinished.put(batch.from(), batch.timeMillis());
      try {
        if (!sendUnerased(work)) {
          return;
        }
      } catch (Retrier.Hopeless e) {
        if (batch.offsets().size() > 1) {
          for (Batch.Loaded single : work.loaded().oneByOne()) {
            deliver(new Work(single, null));
          }
          return;
        }
        setAside(work.loaded().records().get(0), batch.offsets().get(0), e);
      }
    }
    unfinished.remove(batch.from());
    shared.meters().resent.increment((double) batch.resent());
    shared.meters().skipped.increment((double) batch.unrouted());
    progress.done(batch.from(), batch.to());
  }

  private void setAside(ExportRecord record, long offset, Retrier.Hopeless failure)
      throws Retrier.Stopped {
    String name =
        "%s-%s-%s-%d"
            .formatted(
                shared.consumer(), record.key().project(), record.key().traceId().hex(), offset);
    retrier.retryUntilDone(
        () -> {
          shared.setAside().keep(name, failure, file -> record.body().writeTo(file));
          return true;
        });
    shared.meters().dropped.increment((double) ExportRecord.countNew(List.of(record)));
  }

  /** An erasure may come while a request waits for its next try, so every try checks for one. */
  private boolean sendUnerased(Work work) throws Retrier.Stopped {
    while (true) {
      Erasures erasures = shared.erasures().get();
      Batch.Loaded prepared =
          retrier.retryWith(
              work.loaded().records(),
              () ->
                  prepare(
                      new ErasedItems(progress, shared.meters()).without(work.loaded(), erasures)));
      try {
        return prepared.records().isEmpty() || send(prepared, work.refused(), erasures);
      } catch (Retrier.Outdated e) {
        log.debug("Exporter {} checks a batch against a new erasure", shared.name());
      }
    }
  }

  /** Applies the routes' privacy and the exporter's normalization. */
  private Batch.Loaded prepare(Batch.Loaded loaded) {
    Preparer preparer = shared.preparer().get();
    return new Batch.Loaded(
        loaded.batch(),
        loaded.records().stream().map(record -> preparer.prepare(record, shared.name())).toList());
  }

  /** Returns whether the batch is finished. If it is not, it waits in the retry queue. */
  private boolean send(Batch.Loaded loaded, @Nullable RefusedBatch earlier, Erasures applied)
      throws Retrier.Stopped {

    ExportRefusedException refusal = null;
    if (earlier == null && settledItems(loaded.batch()) == 0) {
      refusal = sender.send(loaded.records(), applied);
      if (refusal == null) {
        return true;
      }
      retries.newBatchRefused();
    }
    RefusedBatch batch =
        earlier == null ? new RefusedBatch(loaded.batch(), shared.history()) : earlier;
    List<PendingItem> items = retrier.retryUntilDone(() -> PendingItem.in(loaded, progress));
    if (!sender.sendInParts(batch, items, refusal, applied)) {
      progress.doneExcept(loaded.batch(), items);
      retries.add(batch);
      return false;
    }
    if (!batch.parkedAny) {
      shared.history().batchAcceptedAfter(batch.refusals);
    }
    return true;
  }

  private long settledItems(Batch batch) {
    return batch.offsets().stream()
        .mapToLong(offset -> progress.settled(offset).cardinality())
        .sum();
  }

  long lagBytes() {
    return turns.bytesBetween(progress.offset(), turns.end());
  }

  double lagSeconds() {
    var oldest = unfinished.firstEntry();
    return oldest == null ? 0 : Math.max(0, shared.clock().millis() - oldest.getValue()) / 1000.0;
  }

  /**
   * Passes over the backlog until so many bytes are left, and returns how many items that dropped.
   * Call it before {@link #start}.
   */
  long drop(long leaveBytes) throws IOException {
    long dropped = 0;
    long end = turns.end();
    for (Batch.Loaded loaded; (loaded = batcher.pollOldest(end, leaveBytes)) != null; ) {
      long count = ExportRecord.countNew(loaded.records()) - settledItems(loaded.batch());
      progress.done(loaded.batch().from(), loaded.batch().to());
      shared.meters().dropped.increment((double) count);
      shared.meters().skipped.increment((double) loaded.batch().unrouted());
      dropped += count;
    }
    return dropped;
  }

  /** Goes on with the backlog for at most this long, and retries nothing. */
  void stop(Duration drain) {
    stopByNanos = System.nanoTime() + drain.toNanos();
    stopping = true;
    retrier.stop();
  }

  /** Waits for the batches under way. */
  void awaitStop(long deadlineNanos) throws InterruptedException {
    if (started && !finished.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      log.warn(
          "Exporter {} got no answer in time; its last batches will be sent again", shared.name());
    }
  }

  /** Call it after the stop. A request that is still under way no longer moves the cursor. */
  void release() {
    cursor.release();
    batcher.close();
  }
}
