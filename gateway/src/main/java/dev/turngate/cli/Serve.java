package dev.turngate.cli;

import dev.turngate.gateway.Gateway;
import dev.turngate.settings.ConfigException;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "serve",
    description =
        "Run the gateway until it is told to stop. SIGHUP makes it read its configuration again.")
final class Serve implements Callable<Integer> {
  @Mixin ConfigOption option = new ConfigOption();

  @Override
  public Integer call() throws IOException, InterruptedException {
    var gateway = new Gateway(option::load, Clock.systemUTC());
    var log = LoggerFactory.getLogger(Serve.class);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  gateway.close();
                  log.info("Stopped");
                }));
    Hangup.handle(
        () -> {
          try {
            gateway.reload();
          } catch (ConfigException | IOException | InterruptedException e) {
            log.debug("The gateway has reported why it did not reload", e);
          }
        });
    Map<String, URI> urls = gateway.urls();
    log.info(
        "Listening on {}, with data in {}",
        Stream.of("http", "grpc", "api", "metrics")
            .filter(urls::containsKey)
            .map(name -> urls.get(name) + (name.matches("http|grpc") ? "" : " (" + name + ")"))
            .collect(Collectors.joining(" and ")),
        gateway.dataDir().toAbsolutePath());
    Thread.currentThread().join();
    return 0;
  }
}
