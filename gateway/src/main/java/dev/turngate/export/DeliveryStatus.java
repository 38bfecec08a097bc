package dev.turngate.export;

import io.micrometer.core.instrument.Counter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a delivery's current error for operators, and logs errors without flooding. Any thread may
 * use it.
 */
public final class DeliveryStatus {
  private static final Logger log = LoggerFactory.getLogger(DeliveryStatus.class);
  private static final long LOG_EVERY_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** An error in words that hold no secret, and when it last happened. */
  public record LastError(String message, long millis) {}

  /** Each kind is logged at most once a minute, so that a frequent one hides no other. */
  private enum Kind {
    FAILED,
    HELD,
    PARKED,
    REJECTED,
    UNSAVED
  }

  private final String exporter;
  private final Counter failures;
  private final Clock clock;
  private final Map<Kind, Long> loggedNanos = new EnumMap<>(Kind.class);
  private @Nullable LastError error;
  private boolean loggedSinceRecovery;

  DeliveryStatus(String exporter, Counter failures, Clock clock) {
    this.exporter = exporter;
    this.failures = failures;
    this.clock = clock;
  }

  void failed(String cause) {
    failures.increment();
    report(Kind.FAILED, "failed and will retry: " + cause);
  }

  /** Reports that the destination has refused a batch and every part of it that was tried. */
  void refusesAll(String cause) {
    failures.increment();
    report(Kind.HELD, "is holding its backlog, because no request gets through:  " + cause);
  }

  void parked(Path file, String cause) {
    report(Kind.PARKED, "parked an item in " + file + ": " + cause);
  }

  void rejected(long items, String cause) {
    report(Kind.REJECTED, "was told that " + items + " items were dropped: " + cause);
  }

  void unsaved(IOException cause) {
    report(Kind.UNSAVED, "cannot save its progress, so a restart may repeat spans: " + cause);
  }

  /** The text may come from a destination, so it is kept to one line. */
  private synchronized void report(Kind kind, String what) {
    String line = what.replaceAll("\\p{C}+", " ");
    error = new LastError(line, clock.millis());
    long now = System.nanoTime();
    Long last = loggedNanos.get(kind);
    if (last == null || now - last >= LOG_EVERY_NANOS) {
      loggedNanos.put(kind, now);
      loggedSinceRecovery = true;
      log.warn("Exporter {} {}", exporter, line);
    }
  }

  synchronized void recovered() {
    if (loggedSinceRecovery) {
      log.info("Exporter {} is delivering again", exporter);
    }
    loggedSinceRecovery = false;
    error = null;
  }

  synchronized @Nullable LastError error() {
    return error;
  }
}
