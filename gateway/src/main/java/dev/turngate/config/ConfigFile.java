package dev.turngate.config;

import dev.turngate.assemble.TurnSettings;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a configuration. Every method throws {@link ConfigException} for a mistake in it. */
public final class ConfigFile {
  private ConfigFile() {}

  public static Config load(Path file, Map<String, String> environment) {
    try (var in = new UnicodeReader(Files.newInputStream(file))) {
      return read(in, new Setting.Source(file.toString(), environment));
    } catch (NoSuchFileException e) {
      throw new ConfigException(file + ": no such file");
    } catch (IOException e) {
      throw new ConfigException(file + ": cannot be read: " + e);
    }
  }

  /** For a configuration that the program itself puts together. Empty text gives the defaults. */
  public static Config parse(String yaml, Map<String, String> environment) {
    return read(new StringReader(yaml), new Setting.Source("configuration", environment));
  }

  private static Config read(Reader yaml, Setting.Source source) {
    Setting root = new Setting(source, "", 1, compose(yaml, source.file()));
    root.allow("data_dir", "receivers", "turns", "conventions", "exporters", "routes");
    Setting protocols = protocols(root.get("receivers"));
    List<ExporterConfig> exporters = ExportersSection.read(root.get("exporters"));
    List<String> names = exporters.stream().map(ExporterConfig::name).toList();
    Set<String> routed = routed(root.get("routes"), names);
    return new Config(
        root.get("data_dir").hasValue() ? Values.path(root.get("data_dir")) : Path.of("data"),
        listener(protocols, "http", 4318),
        listener(protocols, "grpc", 4317),
        turns(root.get("turns")),
        ConventionsSection.read(root.get("conventions")),
        exporters.stream().filter(exporter -> routed.contains(exporter.name())).toList(),
        names.stream().filter(name -> !routed.contains(name)).toList());
  }

  private static Node compose(Reader yaml, String file) {
    var options = new LoaderOptions();
    options.setMergeOnCompose(true);
    try {
      return new Yaml(options).compose(yaml);
    } catch (MarkedYAMLException e) {
      // Its own message quotes the line, which may hold a key.
      var mark = e.getProblemMark();
      throw new ConfigException(
          "%s:%d: not valid YAML at column %d: %s"
              .formatted(file, mark.getLine() + 1, mark.getColumn() + 1, e.getProblem()));
    } catch (YAMLException e) {
      throw new ConfigException(file + ": not YAML in UTF-8: " + e.getMessage());
    }
  }

  private static Setting protocols(Setting receivers) {
    Setting otlp = receivers.allow("otlp").get("otlp");
    Setting protocols = otlp.allow("protocols").get("protocols").allow("http", "grpc");
    if (receivers.isListed() && !otlp.isListed()) {
      throw receivers.error("lists no receiver; allowed here: otlp");
    }
    return protocols;
  }

  private static Config.@Nullable Listener listener(Setting protocols, String name, int port) {
    Setting protocol = protocols.get(name).allow("endpoint", "read_timeout");
    if (!protocol.isListed() && !protocols.entries().isEmpty()) {
      return null;
    }
    return new Config.Listener(
        Values.loopback(protocol.get("endpoint"), port),
        Values.positiveDuration(protocol.get("read_timeout"), Duration.ofSeconds(30)));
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
