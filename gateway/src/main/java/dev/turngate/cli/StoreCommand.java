package dev.turngate.cli;

import dev.turngate.config.Config;
import dev.turngate.config.ConfigFile;
import dev.turngate.settings.ConfigException;
import dev.turngate.store.PostgresUrl;
import dev.turngate.store.SessionStore;
import dev.turngate.store.StoreCopy;
import dev.turngate.store.StoreSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "store", description = "Work on the session store.")
final class StoreCommand {
  @Command(
      name = "copy",
      description =
          "Copy an SQLite store into an empty PostgreSQL database, whole or not at all. Stop the gateway first.")
  int copy(
      @Option(
              names = "--config",
              paramLabel = "FILE",
              description = "Has the data_dir to copy from, and the sessions url to copy to.")
          @Nullable Path file,
      @Option(
              names = "--from",
              paramLabel = "FILE",
              description = "By default sessions.db in the data_dir.")
          @Nullable Path from,
      @Option(
              names = "--to",
              paramLabel = "URL",
              description =
                  "jdbc:postgresql://HOST/DATABASE?user=NAME. The password may be in PGPASSWORD.")
          @Nullable String to)
      throws IOException {
    Config config =
        file == null ? ConfigFile.parse("", Map.of()) : ConfigFile.load(file, System.getenv());
    PostgresUrl url =
        to != null
            ? new PostgresUrl(to, null, System.getenv("PGPASSWORD"))
            : config.store().map(StoreSettings::url).orElse(null);
    if (url == null || !url.isValid()) {
      throw new ConfigException(
          "give --to jdbc:postgresql://HOST:PORT/DATABASE, or a --config whose sessions exporter has a url");
    }
    long turns;
    try (var progress = new Progress()) {
      turns =
          StoreCopy.run(
              from == null ? config.dataDir().resolve(SessionStore.FILE) : from,
              url,
              (rows, of) ->
                  progress.show(
                      () -> "Copied " + 100 * rows / of + "% of " + Output.plural(of, "row")));
    }
    Output.line("Copied " + Output.plural(turns, "turn") + ". The SQLite file is as it was.");
    return 0;
  }
}
