package dev.turngate.config;

import com.google.common.primitives.Longs;
import dev.turngate.assemble.TurnSettings;
import dev.turngate.http.Listener;
import dev.turngate.route.Route;
import dev.turngate.settings.ConfigException;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import dev.turngate.settings.Yamls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a configuration. Every method throws {@link ConfigException} for a mistake in it. */
public final class ConfigFile {
  private ConfigFile() {}

  public static Config load(Path file, Map<String, String> environment) {
    return read(Yamls.load(file, environment));
  }

  /**
   * Reads a configuration that the program itself has put together. Empty text gives the defaults.
   */
  public static Config parse(String yaml, Map<String, String> environment) {
    return read(Yamls.read(yaml, new Setting.Source("configuration", environment)));
  }

  private static Config read(Setting root) {
    root.refuse(
            "service",
            "is not needed: every receiver feeds the processors, in the order written, and routes choose the exporters. Remove it, and add routes unless every exporter is to get everything")
        .refuse(
            "extensions",
            "is not needed: /healthz, /readyz and grpc.health.v1 are always served, data_dir holds the queues, and auth has the keys. Remove it")
        .refuse(
            "connectors",
            "is not needed: routes choose the exporters, and /metrics has the agents' figures. Remove it");
    root.allow(
        "data_dir",
        "journal",
        "roles",
        "receivers",
        "api",
        "metrics",
        "auth",
        "processors",
        "turns",
        "conventions",
        "prices",
        "pricing",
        "exporters",
        "routes",
        "alerts",
        "public_url");
    List<ExporterConfig> exporters = ExportersSection.read(root.get("exporters"));
    List<String> names = exporters.stream().map(ExporterConfig::name).toList();
    List<Route> routes = RoutesSection.read(root.get("routes"), names);
    Set<String> routed =
        routes.stream().flatMap(route -> route.to().stream()).collect(Collectors.toSet());
    Set<Role> roles = ClusterSections.roles(root, exporters);
    ListenerSections.Otlp otlp = ListenerSections.otlp(root);
    Listener api = ListenerSections.apart(root.get("api"));
    var alerts = AlertsSection.read(root, api == null ? otlp.http() : api);
    return new Config(
        root.get("data_dir").hasValue() ? Values.path(root.get("data_dir")) : Path.of("data"),
        limits(root.get("journal")),
        roles,
        roles.contains(Role.RECEIVE) && otlp.isOn(),
        OpenAiSection.read(root.get("receivers").get("openai")),
        otlp.http(),
        otlp.grpc(),
        api,
        ListenerSections.apart(root.get("metrics")),
        AuthSection.read(root.get("auth")),
        ProcessorsSection.read(root.get("processors")),
        turns(root.get("turns")),
        ConventionsSection.read(root.get("conventions"), keptForTables(routes, exporters)),
        PricesSection.read(root.get("prices"), root.get("pricing")),
        routes,
        alerts.alerts(),
        Stream.concat(
                exporters.stream().filter(exporter -> routed.contains(exporter.name())),
                alerts.webhooks().stream())
            .toList(),
        names.stream().filter(name -> !routed.contains(name)).toList());
  }

  /**
   * A table has no column for attributes, so the ones that a route keeps for it become metadata.
   */
  private static List<String> keptForTables(List<Route> routes, List<ExporterConfig> exporters) {
    return exporters.stream()
        .filter(exporter -> exporter.settings().subscription().wantsRows())
        .flatMap(exporter -> routes.stream().filter(route -> route.to().contains(exporter.name())))
        .flatMap(route -> route.privacy().keep().stream())
        .toList();
  }

  private static TurnSettings turns(Setting turns) {
    turns.allow("grace", "idle_timeout", "max_pause", "late_window", "memory");
    long heapBytes = Runtime.getRuntime().maxMemory();
    long memory = Values.bytes(turns.get("memory"), heapBytes / 4);
    return new TurnSettings(
        Values.duration(turns.get("grace"), Duration.ofSeconds(6)),
        Values.positiveDuration(turns.get("idle_timeout"), Duration.ofMinutes(10)),
        Values.duration(turns.get("late_window"), Duration.ofHours(1)),
        Values.positiveDuration(turns.get("max_pause"), Duration.ofHours(24)),
        Math.min(memory, heapBytes / 2), // The JVM allows as much outside the heap as in it.
        TurnSettings.maxTurnsFor(heapBytes));
  }

  private static Config.Limits limits(Setting journal) {
    journal.allow("partitions", "max_size", "min_free_disk", "kafka");
    if (journal.get("kafka").isListed()) {
      journal.refuse("partitions", "goes under kafka in a cluster");
    }
    long maxBytes = Values.bytes(journal.get("max_size"), 10L << 30);
    return new Config.Limits(
        Values.integer(journal.get("partitions"), usualPartitions(maxBytes), 1, 64),
        maxBytes,
        Values.bytes(journal.get("min_free_disk"), -1),
        ClusterSections.kafka(journal.get("kafka")));
  }

  /**
   * Assembly is up to half of all the work. Each partition must have room for a large turn, on the
   * heap and in its share of the journals.
   */
  private static int usualPartitions(long journalBytes) {
    Runtime machine = Runtime.getRuntime();
    long fitting =
        Longs.min(machine.availableProcessors() / 2, machine.maxMemory() >> 29, journalBytes >> 31);
    return (int) Longs.constrainToRange(fitting, 1, 4);
  }
}
