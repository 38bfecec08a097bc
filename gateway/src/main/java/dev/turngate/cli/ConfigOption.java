package dev.turngate.cli;

import dev.turngate.config.Config;
import dev.turngate.config.ConfigFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --config} option of the commands that can do without one. */
final class ConfigOption {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      defaultValue = "${env:TURNGATE_CONFIG}",
      description = "YAML. If left out, the file in TURNGATE_CONFIG, or else the defaults.")
  @Nullable Path file;

  Config load() {
    return file == null
        ? ConfigFile.parse("", System.getenv())
        : ConfigFile.load(file, System.getenv());
  }
}
