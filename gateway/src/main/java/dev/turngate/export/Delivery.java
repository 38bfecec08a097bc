package dev.turngate.export;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Signal;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds one signal to one exporter from the turn journal. Each of its threads takes the next batch
 * and stays with it until it is delivered, so a destination that is down costs a few batches of
 * memory and no more.
 */
public final class Delivery {
  private static final Logger log = LoggerFactory.getLogger(Delivery.class);

  private final String name;
  private final Exporter exporter;
  private final Progress progress;
  private final Courier courier;
  private final CountDownLatch finished;

  /** For each batch under way, by its offset: when its first revision was made. */
  private final ConcurrentSkipListMap<Long, Long> underWay = new ConcurrentSkipListMap<>();

  private final Batcher batcher;
  private final Semaphore oversize = new Semaphore(1);
  private volatile boolean stopping;
  private volatile long stopByNanos;

  /** An exporter that is new to this data folder starts with the turns that close from now on. */
  public Delivery(
      String name,
      Exporter exporter,
      Signal signal,
      Backoff backoff,
      Journal turns,
      Clock clock,
      MeterRegistry meters)
      throws IOException {
    this.name = name;
    this.exporter = exporter;
    progress = new Progress(turns.cursor(signal.label() + "." + name, turns.end()));
    courier = new Courier(name, signal, backoff, meters);
    batcher = new Batcher(turns, progress, exporter, signal);
    finished = new CountDownLatch(exporter.concurrency());
    Gauge.builder("turngate.exporter.lag.bytes", () -> turns.end() - progress.offset())
        .description("Bytes of the turn journal that the exporter has yet to pass")
        .tags("exporter", name, "signal", signal.label())
        .register(meters);
    Gauge.builder("turngate.exporter.lag.seconds", () -> lagSeconds(clock))
        .description("Age of the oldest turn that the exporter is trying to deliver")
        .tags("exporter", name, "signal", signal.label())
        .register(meters);
  }

  private double lagSeconds(Clock clock) {
    var oldest = underWay.firstEntry();
    return oldest == null ? 0 : Math.max(0, clock.millis() - oldest.getValue()) / 1000.0;
  }

  public void start() {
    for (int i = 0; i < exporter.concurrency(); i++) {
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
        exporter.deliver(List.copyOf(batch.parcels().values()), courier);
        underWay.remove(batch.from());
      }
      save(() -> progress.done(batch.from(), batch.to()));
    } catch (Courier.Stopped e) {
      save(() -> progress.settle(shares(batch, e.settled)));
      throw e;
    } finally {
      oversize.release(batch.oversize() ? 1 : 0);
    }
  }

  /** Spreads a count over the batch's first parcels. */
  private static Map<Long, Long> shares(Batcher.Batch batch, long settled) {
    Map<Long, Long> shares = new HashMap<>();
    long left = settled;
    for (var parcel : batch.parcels().entrySet()) {
      if (left > 0) {
        shares.put(parcel.getKey(), Math.min(left, parcel.getValue().count()));
        left -= parcel.getValue().count();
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
  public void stop(Duration drain) {
    stopByNanos = System.nanoTime() + drain.toNanos();
    stopping = true;
    courier.stop();
  }

  /** Waits for the batches under way. */
  public void awaitStop(long deadlineNanos) throws InterruptedException {
    if (!finished.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      log.warn("Exporter {} got no answer in time; its last batches will be sent again", name);
    }
  }
}
