package dev.turngate.cli;

import dev.turngate.config.Config;
import dev.turngate.config.ConfigFile;
import dev.turngate.config.ExporterConfig;
import java.nio.file.Path;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "validate", description = "Check a configuration, and start nothing.")
final class Validate implements Runnable {
  @Option(names = "--config", paramLabel = "FILE", required = true, description = "The YAML file.")
  Path file = Path.of("");

  @Override
  public void run() {
    Config config = ConfigFile.load(file, System.getenv());
    System.out.printf(
        "The configuration is valid. It exports to %s.%n",
        config.exporters().stream().map(ExporterConfig::name).collect(Collectors.joining(", ")));
    config.unrouted().forEach(name -> System.out.println("No route names " + name + "."));
  }
}
