package dev.turngate.cli;

import dev.turngate.gateway.Backup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = "Unpack a backup into the configuration's data folder, which must be empty.")
final class Restore implements Callable<Integer> {
  @Mixin ConfigOption option = new ConfigOption();

  @Parameters(paramLabel = "FILE", description = "What `turngate backup` saved.")
  Path file = Path.of("");

  @Override
  public Integer call() throws IOException {
    Path folder = option.load().dataDir().toAbsolutePath();
    Backup.restore(file, folder);
    Output.line("Restored to " + folder);
    return 0;
  }
}
