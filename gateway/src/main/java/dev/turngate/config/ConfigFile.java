package dev.turngate.config;

import dev.turngate.assemble.TurnSettings;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a configuration. Every method throws {@link ConfigException} for a mistake in it. */
public final class ConfigFile {
  private ConfigFile() {}

  public static Config load(Path file, Map<String, String> environment) {
    return read(Yamls.load(file, environment));
  }

  /** For a configuration that the program itself puts together. Empty text gives the defaults. */
  public static Config parse(String yaml, Map<String, String> environment) {
    return read(
        Yamls.read(new StringReader(yaml), new Setting.Source("configuration", environment)));
  }

  private static Config read(Setting root) {
    root.allow(
        "data_dir",
        "receivers",
        "api",
        "metrics",
        "auth",
        "turns",
        "conventions",
        "exporters",
        "routes");
    List<ExporterConfig> exporters = ExportersSection.read(root.get("exporters"));
    List<String> names = exporters.stream().map(ExporterConfig::name).toList();
    Set<String> routed = routed(root.get("routes"), names);
    return new Config(
        root.get("data_dir").hasValue() ? Values.path(root.get("data_dir")) : Path.of("data"),
        ListenerSections.receiver(root.get("receivers"), "http", 4318),
        ListenerSections.receiver(root.get("receivers"), "grpc", 4317),
        ListenerSections.apart(root.get("api")),
        ListenerSections.apart(root.get("metrics")),
        AuthSection.read(root.get("auth")),
        turns(root.get("turns")),
        ConventionsSection.read(root.get("conventions")),
        exporters.stream().filter(exporter -> routed.contains(exporter.name())).toList(),
        names.stream().filter(name -> !routed.contains(name)).toList());
  }

  private static TurnSettings turns(Setting turns) {
    turns.allow("grace", "idle_timeout", "late_window", "memory");
    long heapBytes = Runtime.getRuntime().maxMemory();
    return new TurnSettings(
        Values.duration(turns.get("grace"), Duration.ofSeconds(6)),
        Values.positiveDuration(turns.get("idle_timeout"), Duration.ofMinutes(10)),
        Values.duration(turns.get("late_window"), Duration.ofHours(1)),
        Values.bytes(turns.get("memory"), heapBytes / 4),
        TurnSettings.maxTurnsFor(heapBytes));
  }

  private static Set<String> routed(Setting routes, List<String> exporters) {
    if (!routes.isListed()) {
      return Set.copyOf(exporters);
    }
    if (routes.items().isEmpty()) {
      throw routes.error("lists no route; leave the section out to send everything everywhere");
    }
    String known = "one of the exporters: " + String.join(", ", exporters);
    Set<String> routed = new HashSet<>();
    for (Setting route : routes.items()) {
      Setting to = route.allow("to").get("to");
      if (to.items().isEmpty()) {
        throw to.error("needs at least " + known);
      }
      for (Setting name : to.items()) {
        routed.add(name.as(text -> exporters.contains(text) ? text : null, known));
      }
    }
    return routed;
  }
}
