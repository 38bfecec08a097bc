package dev.turngate.gateway;

import dev.turngate.config.ExporterConfig;
import dev.turngate.export.Delivery;
import dev.turngate.export.Exporter;
import dev.turngate.export.FileExporter;
import dev.turngate.export.OtlpHttpExporter;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Signal;
import dev.turngate.receive.Sieve;
import dev.turngate.store.SessionStore;
import dev.turngate.store.StoreExporter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The configured exporters, from opening them to their last batch. */
final class Exporters implements Closeable {
  /** At a stop: how long backlogs are worked on, and how long answers are waited for. */
  private static final Duration DRAIN = Duration.ofSeconds(2);

  private static final Duration LAST_ANSWERS = Duration.ofSeconds(8);

  private final Map<ExporterConfig, Exporter> exporters = new LinkedHashMap<>();
  private final List<Delivery> deliveries = new ArrayList<>();

  private @Nullable SessionStore store;

  void open(ExporterConfig config, DataFolder data, Clock clock) throws IOException {
    if (config instanceof ExporterConfig.File file) {
      exporters.put(config, new FileExporter(file.settings(), clock));
    } else if (config instanceof ExporterConfig.OtlpHttp http) {
      exporters.put(config, new OtlpHttpExporter(http.settings(), data.parked(http.name()), clock));
    } else if (config instanceof ExporterConfig.Sessions sessions) {
      store = new SessionStore(data.store(), sessions.retention(), clock);
      exporters.put(config, new StoreExporter(store));
    }
  }

  void start(Journal turns, Clock clock, MeterRegistry meters) throws IOException {
    for (var exporter : exporters.entrySet()) {
      ExporterConfig config = exporter.getKey();
      for (Signal signal : exporter.getValue().signals()) {
        var delivery =
            new Delivery(
                config.name(), exporter.getValue(), signal, config.backoff(), turns, clock, meters);
        delivery.start();
        deliveries.add(delivery);
      }
    }
  }

  @Nullable SessionStore store() {
    return store;
  }

  /** What they want of the logs and metrics. */
  Sieve sieve() {
    Set<Signal> forwarded =
        exporters.values().stream()
            .filter(exporter -> !(exporter instanceof StoreExporter))
            .flatMap(exporter -> exporter.signals().stream())
            .collect(Collectors.toSet());
    return new Sieve(forwarded, store != null);
  }

  void stop() throws InterruptedException {
    long deadline = System.nanoTime() + LAST_ANSWERS.toNanos();
    deliveries.forEach(delivery -> delivery.stop(DRAIN));
    for (Delivery delivery : deliveries) {
      delivery.awaitStop(deadline);
    }
  }

  @Override
  public void close() throws IOException {
    for (Exporter exporter : exporters.values()) {
      exporter.close();
    }
  }
}
