package dev.turngate.gateway;

import dev.turngate.config.Config;
import dev.turngate.config.ExporterConfig;
import dev.turngate.export.ExporterRunner;
import dev.turngate.journal.Journals;
import dev.turngate.receive.AdmissionControl;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.io.IOException;
import java.nio.file.FileStore;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the journals' cap and the disk's floor: says when either is reached, and warns long
 * before.
 */
final class DiskMonitor implements AdmissionControl.Space {
  private static final Logger log = LoggerFactory.getLogger(DiskMonitor.class);

  private static final long USUAL_FLOOR_BYTES = 256 << 20;
  private static final Duration WARN_WITHIN = Duration.ofHours(6);
  private static final Duration WARN_EVERY = Duration.ofMinutes(5);

  /** The rate of filling is taken over the last five minutes, once there is one. */
  private static final Duration LONGEST_WINDOW = Duration.ofMinutes(5);

  private static final Duration SHORTEST_WINDOW = Duration.ofMinutes(1);

  /** A smaller backlog is the usual coming and going of an exporter that keeps up. */
  private static final long LEAST_BACKLOG_BYTES = 1 << 20;

  private record Sample(long millis, long underCap, long overFloor) {}

  final long maxBytes;
  final DiskFloor floor;
  private final Journals journals;
  private final Exporters exporters;
  private final Clock clock;
  private final MultiGauge blocking;
  private final Deque<Sample> samples = new ArrayDeque<>();

  private volatile double secondsLeft = Double.POSITIVE_INFINITY;
  private volatile boolean diskIsLow;
  private volatile boolean hasBacklog;
  private long warnedMillis = Long.MIN_VALUE / 2;
  private boolean wasFull;

  DiskMonitor(
      Config.Limits limits,
      FileStore disk,
      Journals journals,
      Exporters exporters,
      Clock clock,
      MeterRegistry meters)
      throws IOException {
    maxBytes = limits.maxBytes();
    floor =
        new DiskFloor(
            limits.minFreeBytes() >= 0
                ? limits.minFreeBytes()
                : Math.min(USUAL_FLOOR_BYTES, disk.getTotalSpace() / 10),
            disk::getUsableSpace,
            clock);
    this.journals = journals;
    this.exporters = exporters;
    this.clock = clock;
    Gauge.builder("turngate.journal.time.left", () -> secondsLeft)
        .description("Until senders are refused, at the present rate")
        .baseUnit("seconds")
        .register(meters);
    Gauge.builder("turngate.journal.limit", () -> maxBytes)
        .description("The cap on both journals")
        .baseUnit("bytes")
        .register(meters);
    blocking =
        MultiGauge.builder("turngate.exporter.blocking")
            .description("1 while senders are refused and this exporter is furthest behind")
            .register(meters);
  }

  /** Later stages write before they free anything, so they need the last of the disk. */
  @Override
  public @Nullable String shortage() throws IOException {
    return floor.isReached() ? "the gateway's disk is full" : journalShortage();
  }

  @Override
  public boolean hasKnownRoom() {
    return floor.hasAmpleRoom() && journalShortage() == null;
  }

  private @Nullable String journalShortage() {
    return journals.bytes(Journals.Stage.INTAKE) + journals.bytes(Journals.Stage.TURNS) >= maxBytes
        ? "the gateway's journals are full"
        : journals.trouble();
  }

  /** What is kept only for late spans gives way first. */
  long lateBytes() {
    return diskIsLow ? 0 : maxBytes / 4;
  }

  /**
   * Some room stays for stalled turns on a low disk, because a forgotten one never reaches the
   * routes that wait for its agent.
   */
  long stalledBytes() {
    return Math.min(maxBytes / 8, diskIsLow ? floor.bytes / 2 : Long.MAX_VALUE);
  }

  /**
   * Whether records are worth compressing harder. In a cluster, a node does not know the backlog.
   */
  boolean savesRoom() {
    return diskIsLow || hasBacklog || !journals.isLocal();
  }

  double secondsLeft() {
    return secondsLeft;
  }

  /** Checks the disk and the backlogs. One thread calls this, about once a second. */
  void watch() throws IOException, InterruptedException {
    long overFloor = floor.measure();
    diskIsLow = overFloor < floor.bytes;
    skipAhead();
    ExporterRunner last =
        exporters.runners().values().stream()
            .max(Comparator.comparingLong(ExporterRunner::lagBytes))
            .orElse(null);
    String shortage = shortage();
    long lag = last == null || !journals.isLocal() ? 0 : last.lagBytes();
    hasBacklog = lag >= maxBytes / 100;
    secondsLeft =
        shortage != null ? 0 : forecast(new Sample(clock.millis(), maxBytes - lag, overFloor));
    boolean behind = lag >= Math.min(LEAST_BACKLOG_BYTES, maxBytes / 4);
    blocking.register(
        exporters.runners().values().stream()
            .map(
                each ->
                    MultiGauge.Row.of(
                        Tags.of("exporter", each.name),
                        shortage != null && behind && each.equals(last) ? 1 : 0))
            .toList(),
        true);
    report(
        shortage,
        behind && last != null
            ? "Exporter %s is behind by %,d bytes.".formatted(last.name, lag)
            : "No exporter is behind.");
  }

  private void skipAhead() throws IOException, InterruptedException {
    for (var each : exporters.runners().entrySet()) {
      long most = diskIsLow ? Math.min(maxBytes / 2, floor.bytes) : maxBytes / 2;
      if (each.getKey().whenFull() == ExporterConfig.WhenFull.SKIP
          && each.getValue().lagBytes() > most) {
        exporters.dropBacklog(each.getValue(), most / 2);
      }
    }
  }

  private double forecast(Sample now) {
    if (samples.isEmpty() || samples.getLast().millis() != now.millis()) {
      samples.add(now);
    }
    while (now.millis() - samples.getFirst().millis() > LONGEST_WINDOW.toMillis()) {
      samples.removeFirst();
    }
    Sample then = samples.getFirst();
    double seconds = (now.millis() - then.millis()) / 1000.0;
    return seconds < SHORTEST_WINDOW.toSeconds()
        ? Double.POSITIVE_INFINITY
        : seconds
            * Math.min(
                windowsLeft(then.underCap(), now.underCap()),
                windowsLeft(then.overFloor(), now.overFloor()));
  }

  private static double windowsLeft(long before, long now) {
    return now < before ? (double) Math.max(0, now) / (before - now) : Double.POSITIVE_INFINITY;
  }

  private void report(@Nullable String shortage, String cause) {
    boolean due = clock.millis() - warnedMillis >= WARN_EVERY.toMillis();
    if (shortage != null && (due || !wasFull)) {
      log.error("Refusing spans: {}. {}", shortage, cause);
      warnedMillis = clock.millis();
    } else if (shortage == null && wasFull) {
      log.info("There is room again, and spans are accepted");
    } else if (due && secondsLeft < WARN_WITHIN.toSeconds()) {
      log.warn(
          "At this rate the journals or the disk are full in {} minutes. {}",
          (long) (secondsLeft / 60),
          cause);
      warnedMillis = clock.millis();
    }
    wasFull = shortage != null;
  }
}
