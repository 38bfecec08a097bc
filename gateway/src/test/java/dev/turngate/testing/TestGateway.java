package dev.turngate.testing;

import dev.turngate.config.ConfigFile;
import dev.turngate.gateway.Gateway;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A real gateway in this JVM, on a free port and a fake clock. */
public final class TestGateway implements AutoCloseable {
  public final FakeClock clock = new FakeClock();
  private final String yaml;
  private final Path folder;
  private Gateway gateway;

  /** {@code settings} may refer to the folder as {@code ${env:DIR}}. */
  public TestGateway(Path folder, String settings) throws IOException {
    this.folder = folder;
    String receivers = "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}\n";
    yaml =
        "data_dir: ${env:DIR}/data\n"
            + (settings.contains("receivers:") ? "" : receivers)
            + settings;
    start();
  }

  public void start() throws IOException {
    gateway = new Gateway(ConfigFile.parse(yaml, Map.of("DIR", folder.toString())), clock);
  }

  public Client client() {
    return new Client(url("http"));
  }

  public URI grpc() {
    return url("grpc");
  }

  public URI url(String listener) {
    return gateway.urls().get(listener);
  }

  /** The client that reads the metrics, for gateways that need a key or serve them apart. */
  public UnaryOperator<Client> operator = client -> client;

  /** Sends spans, closes their turns and waits for the store. */
  public void store(TestSpan... spans) {
    client().send(spans);
    settle();
  }

  /** Closes every turn and waits for the store. */
  public void settle() {
    closeTurns();
    operator.apply(client()).awaitStored();
  }

  /** Lets the time pass once the assembler has read what was sent. */
  public void pass(Duration time) {
    operator.apply(client()).awaitMetric("intake_lag_bytes", 0);
    clock.advance(time);
  }

  /** Closes every open turn, whole or not. */
  public void closeTurns() {
    pass(Duration.ofMinutes(10));
    operator.apply(client()).awaitMetric("turns_open", 0);
  }

  /** Sends spans and closes their turns. */
  public void play(TestSpan... spans) {
    client().send(spans);
    closeTurns();
  }

  @Override
  public void close() {
    gateway.close();
  }
}
