package dev.turngate.cli;

import dev.turngate.gateway.Backup;
import dev.turngate.journal.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description = "Save a running gateway's data folder as a zip file. It holds prompts and keys.")
final class BackupCommand implements Callable<Integer> {
  @Mixin Remote gateway = new Remote();

  @Parameters(paramLabel = "FILE", description = "Replaced once the new backup is whole.")
  Path file = Path.of("");

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path draft = file.resolveSibling(file.getFileName() + ".part");
    try {
      try (var out = Disk.open(draft, StandardOpenOption.TRUNCATE_EXISTING);
          InputStream in = gateway.open(gateway.request("/v1/admin/backup"));
          var progress = new Progress()) {
        for (long saved = 0, more;
            (more = out.transferFrom(Channels.newChannel(in), saved, 1 << 20)) > 0; ) {
          long bytes = saved += more;
          progress.show(() -> "Saved " + Output.bytes(bytes));
        }
        out.force(true);
      }
      Backup.open(draft).close();
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    Output.line("Saved " + Output.bytes(Files.size(file)) + " in " + file);
    return 0;
  }
}
