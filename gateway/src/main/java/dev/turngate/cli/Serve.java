package dev.turngate.cli;

import dev.turngate.config.Config;
import dev.turngate.config.ConfigFile;
import dev.turngate.gateway.Gateway;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Run the gateway until it is told to stop.")
final class Serve implements Callable<Integer> {
  @Option(names = "--config", paramLabel = "FILE", description = "YAML; the defaults if left out.")
  @Nullable Path file;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Config config =
        file == null
            ? ConfigFile.parse("", System.getenv())
            : ConfigFile.load(file, System.getenv());
    var gateway = new Gateway(config, Clock.systemUTC());
    var log = LoggerFactory.getLogger(Serve.class);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  gateway.close();
                  log.info("Stopped");
                }));
    log.info(
        "Listening on {}, with data in {}",
        gateway.urls().stream().map(URI::toString).collect(Collectors.joining(" and ")),
        config.dataDir().toAbsolutePath());
    Thread.currentThread().join();
    return 0;
  }
}
