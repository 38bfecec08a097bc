package dev.turngate.export;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Signal;
import dev.turngate.route.Routes;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One configured exporter at work: a {@link Delivery} for each of its signals, and what an operator
 * sees of them.
 */
public final class Outlet {
  /** What all outlets share. */
  public record Source(Journal turns, Supplier<Routes> routes, Clock clock, MeterRegistry meters) {}

  public final String name;
  public final Exporter exporter;
  private final Backoff backoff;
  private final Source source;
  private final List<Meter> gauges = new ArrayList<>();
  private volatile Map<Signal, Delivery> deliveries = Map.of();

  /** The journal keeps its backlog from now on. */
  public Outlet(String name, Exporter exporter, Backoff backoff, Source source) throws IOException {
    this.name = name;
    this.exporter = exporter;
    this.backoff = backoff;
    this.source = source;
    renew();
  }

  /** Takes up the cursors as they were saved. It must be stopped, and stays so. */
  public void renew() throws IOException {
    Map<Signal, Delivery> fresh = new EnumMap<>(Signal.class);
    for (Signal signal : exporter.signals()) {
      fresh.put(
          signal,
          new Delivery(
              name,
              exporter,
              signal,
              backoff,
              source.turns(),
              source.routes(),
              source.clock(),
              source.meters()));
    }
    deliveries.values().forEach(Delivery::release);
    deliveries = fresh;
  }

  public void start() {
    gauges.forEach(source.meters()::remove);
    gauges.clear();
    deliveries.forEach(
        (signal, delivery) -> {
          gauge(
              "lag.bytes",
              "Bytes of the turn journal that the exporter has yet to pass",
              signal,
              delivery::lagBytes);
          gauge(
              "lag.seconds",
              "Age of the oldest turn that the exporter is trying to deliver",
              signal,
              delivery::lagSeconds);
          delivery.start();
        });
  }

  private void gauge(String metric, String description, Signal signal, Supplier<Number> value) {
    gauges.add(
        Gauge.builder("turngate.exporter." + metric, value)
            .description(description)
            .tags("exporter", name, "signal", signal.label())
            .register(source.meters()));
  }

  /** Goes on with the backlog for at most this long, and retries nothing. */
  public void stop(Duration drain) {
    deliveries.values().forEach(delivery -> delivery.stop(drain));
  }

  public void awaitStop(long deadlineNanos) throws InterruptedException {
    for (Delivery delivery : deliveries.values()) {
      delivery.awaitStop(deadlineNanos);
    }
  }

  /** After the stop: the journal keeps nothing more for it. */
  public void release() {
    deliveries.values().forEach(Delivery::release);
    gauges.forEach(source.meters()::remove);
  }

  /**
   * Drops all but the newest bytes of the backlog, and goes on. Returns how many items it dropped.
   */
  public long dropBacklog(long leaveBytes, Duration patience)
      throws IOException, InterruptedException {
    stop(Duration.ZERO);
    awaitStop(System.nanoTime() + patience.toNanos());
    renew();
    try {
      long dropped = 0;
      for (Delivery delivery : deliveries.values()) {
        dropped += delivery.drop(leaveBytes);
      }
      return dropped;
    } finally {
      start();
    }
  }

  /** One try at each parked item. Returns how many are no longer parked. */
  public long resendParked() throws IOException {
    return exporter instanceof OtlpHttpExporter http
        ? http.resend(signal -> new Courier(name, signal, backoff, source.clock(), source.meters()))
        : 0;
  }

  public @Nullable Parked parked() {
    return exporter instanceof OtlpHttpExporter http ? http.parked : null;
  }

  public long lagBytes() {
    return deliveries.values().stream().mapToLong(Delivery::lagBytes).max().orElse(0);
  }

  public double lagSeconds() {
    return deliveries.values().stream().mapToDouble(Delivery::lagSeconds).max().orElse(0);
  }

  public Courier.@Nullable Trouble trouble() {
    return deliveries.values().stream()
        .map(delivery -> delivery.courier.trouble())
        .filter(Objects::nonNull)
        .max(Comparator.comparingLong(Courier.Trouble::millis))
        .orElse(null);
  }
}
