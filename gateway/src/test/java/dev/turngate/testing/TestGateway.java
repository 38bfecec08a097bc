package dev.turngate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.config.Config;
import dev.turngate.config.ConfigFile;
import dev.turngate.gateway.Gateway;
import dev.turngate.store.PostgresUrl;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A real gateway in this JVM, on a free port and a fake clock. */
public final class TestGateway implements AutoCloseable {
  public final FakeClock clock = new FakeClock();
  private final Path folder;
  private final String database;
  public volatile String settings;
  private Gateway gateway;

  /** {@code settings} may refer to the folder as {@code ${env:DIR}}. */
  public TestGateway(Path folder, String settings) throws IOException {
    this.folder = folder;
    this.settings = settings;
    database = Servers.STORE_IS_POSTGRES ? Servers.newDatabase() : null;
    start();
  }

  private Config config(String yaml) {
    String receivers = "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}\n";
    if (database != null) {
      yaml =
          (yaml.contains("exporters:") ? yaml : yaml + "\nexporters: {sessions: {}}")
              .replace("sessions: {", "sessions: {url: '" + database + "', ");
    }
    return ConfigFile.parse(
        "data_dir: ${env:DIR}/data\n" + (yaml.contains("receivers:") ? "" : receivers) + yaml,
        Map.of("DIR", folder.toString()));
  }

  public void start() throws IOException {
    try {
      gateway = new Gateway(() -> config(settings), clock);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public void reload(String newSettings) throws IOException, InterruptedException {
    String before = settings;
    settings = newSettings;
    try {
      gateway.reload();
    } catch (IOException | RuntimeException e) {
      settings = before;
      throw e;
    }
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

  /** Closes every turn and waits for every exporter. */
  public void drain() {
    closeTurns();
    Client.eventually(
        () ->
            assertThat(
                    operator.apply(client()).json("/v1/admin/status").findValuesAsText("lag_bytes"))
                .containsOnly("0"));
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

  /** Every row of every table, as text. */
  public String postgresRows() throws IOException {
    try (var connection = DriverManager.getConnection(database);
        var query = connection.createStatement();
        ResultSet all = query.executeQuery("SELECT schema_to_xml('public', false, false, '')")) {
      return all.next() ? all.getString(1) : "";
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  /** Returns where the store is, or null if it is in the data folder. */
  public PostgresUrl postgres() {
    return database == null ? null : new PostgresUrl(database, null, null);
  }

  /** Asks the store's database for one number. */
  public long number(String sql) throws SQLException {
    try (var connection =
            DriverManager.getConnection(
                database == null ? "jdbc:sqlite:" + folder.resolve("data/sessions.db") : database);
        var query = connection.createStatement();
        ResultSet row = query.executeQuery(sql)) {
      row.next();
      return row.getLong(1);
    }
  }
}
