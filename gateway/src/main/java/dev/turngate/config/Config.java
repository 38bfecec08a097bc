package dev.turngate.config;

import dev.turngate.access.AccessSettings;
import dev.turngate.assemble.TurnSettings;
import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.PriceSettings;
import dev.turngate.follow.FollowSettings;
import dev.turngate.http.Listener;
import dev.turngate.kafka.KafkaSettings;
import dev.turngate.process.Processor;
import dev.turngate.route.Alert;
import dev.turngate.route.Route;
import dev.turngate.route.Routes;
import dev.turngate.store.StoreSettings;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A checked configuration.
 *
 * @param api where the API and the dashboard listen, if not with {@code http}
 * @param metrics the same for {@code /metrics}
 * @param processors by name, in their order
 * @param exporters those that a route names, and the alerts' webhooks
 * @param unrouted the names of the others, which get nothing
 */
public record Config(
    Path dataDir,
    Limits journal,
    Set<Role> roles,
    boolean receivesOtlp,
    @Nullable FollowSettings openai,
    @Nullable Listener http,
    @Nullable Listener grpc,
    @Nullable Listener api,
    @Nullable Listener metrics,
    AccessSettings auth,
    Map<String, Processor> processors,
    TurnSettings turns,
    Conventions conventions,
    PriceSettings prices,
    List<Route> routes,
    List<Alert> alerts,
    List<ExporterConfig> exporters,
    List<String> unrouted) {
  /**
   * Where the journals are, and the room for them.
   *
   * @param partitions how many the journals should have, if they are in files
   * @param minFreeBytes negative for the default, which depends on the disk
   */
  public record Limits(
      int partitions, long maxBytes, long minFreeBytes, @Nullable KafkaSettings kafka) {}

  /** The one exporter that is the session store, if there is one. */
  public Optional<StoreSettings> store() {
    return exporters.stream()
        .map(ExporterConfig::settings)
        .filter(StoreSettings.class::isInstance)
        .map(StoreSettings.class::cast)
        .findFirst();
  }

  public Routes routing() {
    return new Routes(
        routes,
        alerts,
        exporters.stream()
            .collect(
                Collectors.toMap(ExporterConfig::name, each -> each.settings().subscription())));
  }

  /** The sections that only a restart applies, by name. */
  public Map<String, Object> fixedSections() {
    return Map.of(
        "data_dir",
        dataDir,
        "journal",
        journal,
        "receivers",
        Arrays.asList(http, grpc, receivesOtlp, openai),
        "roles",
        roles,
        "api",
        Optional.ofNullable(api),
        "metrics",
        Optional.ofNullable(metrics),
        "auth.cors_origins",
        auth.corsOrigins(),
        "turns",
        turns,
        "conventions",
        conventions);
  }

  /** Whether other machines can reach some part of it. */
  public boolean isExposed() {
    return Stream.of(http, grpc, api, metrics).anyMatch(each -> each != null && !each.isLoopback());
  }
}
