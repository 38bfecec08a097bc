package dev.turngate.chaos;

import dev.turngate.journal.Scratch;
import dev.turngate.load.Child;
import dev.turngate.load.GatewayProcess;
import dev.turngate.testing.Broker;
import dev.turngate.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A broker, a database and some nodes, all on loopback. */
public final class Cluster implements AutoCloseable {
  public final Broker broker;
  public final PostgresServer postgres;
  private final Scratch scratch = Scratch.create("turngate-cluster-");
  private final String store;
  private final Map<Integer, GatewayProcess> nodes = new HashMap<>();

  public Cluster() throws IOException, InterruptedException {
    String classpath = System.getenv("KAFKA_CLASSPATH");
    if (classpath == null) {
      throw new IOException("KAFKA_CLASSPATH must have Kafka's server; scripts/with-kafka sets it");
    }
    postgres = new PostgresServer();
    store = postgres.newDatabase();
    broker = new Broker(classpath);
  }

  /** Kills the node of this number, if there is one, and starts it on an empty folder. */
  public GatewayProcess start(int number, String exporters, String more, List<String> javaOptions)
      throws IOException {
    kill(number);
    String yaml =
        "journal: {kafka: {brokers: ['%s']}}\nexporters: {sessions: {url: '%s'}, %s}\n%s"
            .formatted(broker.address(), store, exporters, more);
    var node =
        new GatewayProcess(Files.createTempDirectory(scratch.folder(), "node"), yaml, javaOptions);
    nodes.put(number, node);
    return node;
  }

  void kill(int number) throws IOException {
    GatewayProcess node = nodes.remove(number);
    if (node != null) {
      try {
        node.checkAlive();
      } finally {
        node.kill();
      }
    }
  }

  /** Returns how many spans the store has in closed turns. */
  public long storedSpans() throws IOException {
    try (var connection = DriverManager.getConnection(store);
        var query = connection.createStatement();
        ResultSet sum = query.executeQuery("SELECT sum(spans) FROM turns WHERE open = 0")) {
      return sum.next() ? sum.getLong(1) : 0;
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    nodes.values().forEach(Child::kill);
    broker.close();
    postgres.close();
    scratch.close();
  }
}
