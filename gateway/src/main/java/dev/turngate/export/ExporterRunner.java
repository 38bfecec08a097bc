package dev.turngate.export;

import com.google.common.math.IntMath;
import dev.turngate.journal.Journal;
import dev.turngate.journal.Journals;
import dev.turngate.journal.SetAside;
import dev.turngate.otlp.Signal;
import dev.turngate.privacy.Erasures;
import dev.turngate.route.Preparer;
import dev.turngate.route.Subscription;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.math.RoundingMode;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One configured exporter at work: a {@link Delivery} for each of its signals and partitions, and
 * what an operator sees of them.
 */
public final class ExporterRunner {
  /** What all exporter runners share. */
  public record Source(
      Journals journals,
      Supplier<Preparer> preparer,
      Supplier<Erasures> erasures,
      SetAside setAside,
      Clock clock,
      MeterRegistry meters) {}

  private static final Duration LAST_ANSWERS = Duration.ofSeconds(8);

  /** One signal of one partition. */
  private record Lane(Signal signal, Journal partition) {}

  public final String name;
  private final Exporter exporter;
  public final ParkedItems parked;
  private final Map<Signal, Delivery.Shared> shared = new EnumMap<>(Signal.class);
  private final Source source;
  private final List<Meter> gauges = new ArrayList<>();
  private final List<Closeable> memberships = new ArrayList<>();
  private final Map<Lane, Delivery> deliveries = new ConcurrentHashMap<>();
  private final AtomicLong lastAcceptedMillis;
  private boolean running;

  /** The journal keeps its backlog from now on. */
  public ExporterRunner(
      String name,
      Exporter exporter,
      Subscription subscription,
      Backoff backoff,
      ParkedItems parked,
      Source source)
      throws IOException {
    this.name = name;
    this.exporter = exporter;
    this.parked = parked;
    this.source = source;
    lastAcceptedMillis = new AtomicLong(source.clock().millis());
    for (Signal signal : subscription.signals()) {
      shared.put(
          signal,
          new Delivery.Shared(
              name,
              exporter,
              subscription,
              signal,
              backoff,
              parked,
              new AnswerHistory(),
              new Semaphore(exporter.maxRequests(), true),
              new ExportMeters(name, signal, source.meters()),
              source.preparer(),
              subscription.isStore() ? () -> Erasures.NONE : source.erasures(),
              lastAcceptedMillis,
              source.setAside(),
              source.clock()));
    }
    for (Delivery.Shared each : shared.values()) {
      memberships.add(
          source
              .journals()
              .join(
                  Journals.Stage.TURNS,
                  each.consumer(),
                  partition ->
                      take(new Lane(each.signal(), partition.apply(Journals.Stage.TURNS)))));
    }
  }

  private synchronized Closeable take(Lane lane) throws IOException {
    Delivery delivery = renew(lane);
    if (running) {
      delivery.start();
    }
    return () -> giveUp(lane);
  }

  private synchronized void giveUp(Lane lane) {
    Delivery delivery = Objects.requireNonNull(deliveries.remove(lane));
    try {
      if (running) {
        delivery.stop(Duration.ZERO);
        delivery.awaitStop(System.nanoTime() + LAST_ANSWERS.toNanos());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    delivery.release();
  }

  private Delivery renew(Lane lane) throws IOException {
    // A partition gets threads for twice its share, so that one slow request does not hold it up.
    int share =
        IntMath.divide(
            exporter.concurrency(), source.journals().partitions(), RoundingMode.CEILING);
    var fresh =
        new Delivery(
            Objects.requireNonNull(shared.get(lane.signal())),
            lane.partition(),
            Math.min(exporter.concurrency(), 2 * share));
    Optional.ofNullable(deliveries.put(lane, fresh)).ifPresent(Delivery::release);
    return fresh;
  }

  /** Takes up the cursors as they were saved. It must be stopped, and stays so. */
  public synchronized void renew() throws IOException {
    for (Lane lane : List.copyOf(deliveries.keySet())) {
      renew(lane);
    }
  }

  public synchronized void start() {
    gauges.forEach(source.meters()::remove);
    gauges.clear();
    for (Signal signal : shared.keySet()) {
      gauge(
          "lag.bytes",
          "Bytes of the turn journal that the exporter has yet to pass",
          signal,
          () -> lagBytes(signal));
      gauge(
          "lag.seconds",
          "Age of the oldest turn that the exporter is trying to deliver",
          signal,
          () -> of(signal).mapToDouble(Delivery::lagSeconds).max().orElse(0));
    }
    running = true;
    deliveries.values().forEach(Delivery::start);
  }

  private Stream<Delivery> of(Signal signal) {
    return deliveries.entrySet().stream()
        .filter(each -> each.getKey().signal() == signal)
        .map(Map.Entry::getValue);
  }

  private long lagBytes(Signal signal) {
    return of(signal).mapToLong(Delivery::lagBytes).sum();
  }

  private void gauge(String metric, String description, Signal signal, Supplier<Number> value) {
    gauges.add(
        Gauge.builder("turngate.exporter." + metric, value)
            .description(description)
            .tags("exporter", name, "signal", signal.label())
            .register(source.meters()));
  }

  /** Goes on with the backlog for at most this long, and retries nothing. */
  public synchronized void stop(Duration drain) {
    running = false;
    deliveries.values().forEach(delivery -> delivery.stop(drain));
  }

  public void awaitStop(long deadlineNanos) throws InterruptedException {
    for (Delivery delivery : deliveries.values()) {
      delivery.awaitStop(deadlineNanos);
    }
  }

  /** Call this after the stop. The journal then keeps nothing more for this exporter. */
  public void release() throws IOException {
    for (Closeable membership : memberships) {
      membership.close();
    }
    gauges.forEach(source.meters()::remove);
    exporter.close();
  }

  /**
   * Drops all but the newest bytes of the backlog, and goes on. Returns how many items it dropped.
   */
  public synchronized long dropBacklog(long leaveBytes, Duration patience)
      throws IOException, InterruptedException {
    stop(Duration.ZERO);
    awaitStop(System.nanoTime() + patience.toNanos());
    renew();
    try {
      long dropped = 0;
      for (Delivery delivery : deliveries.values()) {
        dropped += delivery.drop(leaveBytes / source.journals().partitions());
      }
      return dropped;
    } finally {
      start();
    }
  }

  /** Tries each parked item once, and returns how many are no longer parked. */
  public long resendParked() throws IOException {
    return new ParkedResend(shared).run(parked);
  }

  /**
   * Whether its destination has accepted a request since then. What happened before its start is
   * not known, and counts as yes.
   */
  public boolean mayHaveDeliveredSince(long millis) {
    return lastAcceptedMillis.get() >= millis;
  }

  public long lagBytes() {
    return shared.keySet().stream().mapToLong(this::lagBytes).max().orElse(0);
  }

  public double lagSeconds() {
    return deliveries.values().stream().mapToDouble(Delivery::lagSeconds).max().orElse(0);
  }

  /** Returns null while the exporter is delivering without errors. */
  public DeliveryStatus.@Nullable LastError lastError() {
    return deliveries.values().stream()
        .map(delivery -> delivery.status.error())
        .filter(Objects::nonNull)
        .max(Comparator.comparingLong(DeliveryStatus.LastError::millis))
        .orElse(null);
  }
}
