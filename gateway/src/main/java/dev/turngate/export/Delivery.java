package dev.turngate.export;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.route.Routes;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.Passage;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds one signal to one exporter from one partition of the turn journal. Each of its threads
 * takes the next batch and stays with it until it is delivered, so a destination that is down costs
 * a few batches of memory and no more.
 */
final class Delivery {
  private static final Logger log = LoggerFactory.getLogger(Delivery.class);

  private final String name;
  private final Exporter exporter;
  private final Signal signal;
  private final Journal turns;
  private final Supplier<Routes> routes;
  private final Clock clock;
  private final Journal.Cursor cursor;
  private final Progress progress;
  final Courier courier;
  private final CountDownLatch finished;

  /** For each batch under way, by its offset: when its first revision was made. */
  private final ConcurrentSkipListMap<Long, Long> underWay = new ConcurrentSkipListMap<>();

  private final Batcher batcher;
  private final Semaphore oversize = new Semaphore(1);
  private final int threads;
  private volatile boolean started;
  private volatile boolean stopping;
  private volatile long stopByNanos;

  /** An exporter that is new to this data folder starts with the turns that close from now on. */
  Delivery(
      String name,
      Exporter exporter,
      Signal signal,
      Backoff backoff,
      Journal turns,
      Outlet.Source source)
      throws IOException {
    this.name = name;
    this.exporter = exporter;
    this.signal = signal;
    this.turns = turns;
    routes = source.routes();
    clock = source.clock();
    threads = Math.max(1, exporter.concurrency() / source.journals().partitions());
    cursor = turns.cursor(consumer(name, signal), turns.end());
    progress = new Progress(cursor);
    courier = new Courier(name, signal, backoff, clock, source.meters());
    batcher = new Batcher(name, turns, progress, exporter, signal);
    finished = new CountDownLatch(threads);
  }

  static String consumer(String name, Signal signal) {
    return signal.label() + "." + name;
  }

  long lagBytes() {
    return turns.bytesBetween(progress.offset(), turns.end());
  }

  double lagSeconds() {
    var oldest = underWay.firstEntry();
    return oldest == null ? 0 : Math.max(0, clock.millis() - oldest.getValue()) / 1000.0;
  }

  /**
   * Before the start: passes over the backlog until so many bytes are left, and returns what that
   * dropped.
   */
  long drop(long leaveBytes) throws IOException, InterruptedException {
    long dropped = 0;
    for (long end = turns.end(); turns.bytesBetween(progress.offset(), end) > leaveBytes; ) {
      Batcher.Batch batch = batcher.next(false);
      long count =
          Parcel.news(batch.parcels().values())
              - batch.parcels().keySet().stream().mapToLong(progress::settledAt).sum();
      progress.done(batch.from(), batch.to());
      courier.dropped(count);
      courier.skipped(batch.unrouted());
      dropped += count;
    }
    return dropped;
  }

  void start() {
    started = true;
    for (int i = 0; i < threads; i++) {
      var thread = new Thread(this::run, "export-" + name + "-" + i);
      thread.setDaemon(true);
      thread.start();
    }
  }

  private void run() {
    try {
      while (!stopping || System.nanoTime() < stopByNanos) {
        boolean last = stopping;
        Batcher.Batch batch = take(!last);
        if (batch.to() > batch.from()) {
          deliver(batch);
        } else if (last) {
          return;
        }
      }
    } catch (Courier.Stopped e) {
      stopByNanos = System.nanoTime(); // The other threads need not try.
    } finally {
      finished.countDown();
    }
  }

  /** While one thread waits for its turn with an oversize batch, no other reads a further one. */
  private synchronized Batcher.Batch take(boolean patient) throws Courier.Stopped {
    Batcher.Batch batch = courier.persist(() -> batcher.next(patient));
    if (batch.oversize()) {
      oversize.acquireUninterruptibly();
    }
    return batch;
  }

  private void deliver(Batcher.Batch batch) throws Courier.Stopped {
    try {
      if (!batch.parcels().isEmpty()) {
        underWay.put(batch.from(), batch.timeMillis());
        exporter.deliver(courier.persist(() -> prepare(batch)), courier);
        courier.resent(
            Parcel.news(
                batch.parcels().values().stream()
                    .filter(
                        each ->
                            each instanceof Revision revision
                                && revision.kind() == Revision.Kind.RESENT)
                    .toList()));
        underWay.remove(batch.from());
      }
      courier.skipped(batch.unrouted());
      save(() -> progress.done(batch.from(), batch.to()));
    } catch (Courier.Stopped e) {
      save(() -> progress.settle(shares(batch, e.settled)));
      throw e;
    } finally {
      oversize.release(batch.oversize() ? 1 : 0);
    }
  }

  private List<Parcel> prepare(Batcher.Batch batch) {
    Routes now = routes.get();
    return batch.parcels().entrySet().stream()
        .map(each -> rest(now.prepare(each.getValue(), name), progress.settledAt(each.getKey())))
        .toList();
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

  /** Spreads a count over the batch's first parcels. */
  private Map<Long, Long> shares(Batcher.Batch batch, long settled) {
    Map<Long, Long> shares = new HashMap<>();
    long left = settled;
    for (var parcel : batch.parcels().entrySet()) {
      long unsettled = parcel.getValue().count() - progress.settledAt(parcel.getKey());
      if (left > 0) {
        shares.put(parcel.getKey(), Math.min(left, unsettled));
        left -= unsettled;
      }
    }
    return shares;
  }

  private interface Saving {
    void run() throws IOException;
  }

  private void save(Saving saving) {
    try {
      saving.run();
    } catch (IOException e) {
      courier.warn("cannot save its progress, so a restart may repeat spans: " + e);
    }
  }

  /** Goes on with the backlog for at most this long, and retries nothing. */
  void stop(Duration drain) {
    stopByNanos = System.nanoTime() + drain.toNanos();
    stopping = true;
    courier.stop();
  }

  /** Waits for the batches under way. */
  void awaitStop(long deadlineNanos) throws InterruptedException {
    if (started && !finished.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      log.warn("Exporter {} got no answer in time; its last batches will be sent again", name);
    }
  }

  /** After the stop. Whatever is still under way no longer moves the cursor. */
  void release() {
    cursor.release();
    batcher.close();
  }
}
