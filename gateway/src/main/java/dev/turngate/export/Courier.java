package dev.turngate.export;

import dev.turngate.otlp.Signal;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What every exporter needs around a delivery: retries, counts, and a log that does not flood. */
public final class Courier {
  private static final Logger log = LoggerFactory.getLogger(Courier.class);
  private static final long LOG_EVERY_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** One try. */
  public interface Attempt<T> {
    T run() throws Exception;
  }

  /** A failure after which the destination asked for a pause. */
  static final class RetryAfter extends IOException {
    final Duration delay;

    RetryAfter(String message, Duration delay) {
      super(message);
      this.delay = delay;
    }
  }

  /** The gateway is stopping. The batch is delivered after the next start. */
  public static final class Stopped extends Exception {
    /** How much at the batch's start is done with all the same, in its signal's unit. */
    int settled;

    Stopped after(int more) {
      settled += more;
      return this;
    }
  }

  /** The latest trouble, in words that hold no secret. */
  public record Trouble(String message, long millis) {}

  private final String name;
  private final Clock clock;
  private volatile @Nullable Trouble trouble;
  private final Backoff backoff;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final AtomicLong warnedNanos = new AtomicLong(System.nanoTime() - LOG_EVERY_NANOS);
  private final Counter failures;
  private final Counter exported;
  private final Counter skipped;
  private final Counter rejected;
  private final Counter parked;
  private final Counter dropped;
  private final Counter resent;

  Courier(String name, Signal signal, Backoff backoff, Clock clock, MeterRegistry meters) {
    this.clock = clock;
    this.name = name;
    String unit = signal.unit();
    this.backoff = backoff;
    failures = counter("export.failures", "Tries that failed and will be repeated", meters);
    exported = counter(unit + ".exported", "Delivered", meters);
    skipped =
        counter(
            unit + ".skipped",
            "Not routed to the exporter, or of a kind that it does not keep",
            meters);
    rejected = counter(unit + ".rejected", "Dropped from a request by its destination", meters);
    parked = counter(unit + ".parked", "Refused by its destination, and kept in a file", meters);
    dropped = counter(unit + ".dropped", "Taken out of its backlog undelivered", meters);
    resent = counter(unit + ".resent", "Skipped or parked before, and then sent after all", meters);
  }

  private Counter counter(String metric, String description, MeterRegistry meters) {
    return Counter.builder("turngate." + metric)
        .description(description)
        .tag("exporter", name)
        .register(meters);
  }

  /** Tries until it works, for as long as that takes. */
  public <T> T persist(Attempt<T> attempt) throws Stopped {
    for (int failed = 0; ; ) {
      try {
        return attempt.run();
      } catch (Exception | OutOfMemoryError e) {
        failures.increment();
        warn("failed and will retry: " + (e instanceof RetryAfter ? e.getMessage() : e));
        Duration delay = backoff.after(++failed, ThreadLocalRandom.current().nextDouble());
        pause(
            e instanceof RetryAfter asked && asked.delay.compareTo(delay) > 0
                ? asked.delay
                : delay);
      }
    }
  }

  private void pause(Duration delay) throws Stopped {
    try {
      if (stopping.await(delay.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new Stopped();
      }
    } catch (InterruptedException e) {
      throw new Stopped();
    }
  }

  /** From now on a failure is not retried. */
  void stop() {
    stopping.countDown();
  }

  public void exported(long count) {
    exported.increment((double) count);
  }

  public void skipped(long count) {
    skipped.increment((double) count);
  }

  void rejected(long count) {
    rejected.increment((double) count);
  }

  void parked(long count) {
    parked.increment((double) count);
  }

  void dropped(long count) {
    dropped.increment((double) count);
  }

  void resent(long count) {
    resent.increment((double) count);
  }

  @Nullable Trouble trouble() {
    return trouble;
  }

  /** At most one a minute. The text may come from a destination, so it is kept to one line. */
  void warn(String what) {
    String line = what.replaceAll("\\p{C}+", " ");
    trouble = new Trouble(line, clock.millis());
    long now = System.nanoTime();
    long last = warnedNanos.get();
    if (now - last >= LOG_EVERY_NANOS && warnedNanos.compareAndSet(last, now)) {
      log.warn("Exporter {} {}", name, line);
    }
  }
}
