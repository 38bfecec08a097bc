package dev.turngate.bench;

import dev.turngate.load.Child;
import dev.turngate.load.GatewayProcess;
import dev.turngate.load.Sink;
import dev.turngate.load.Trial;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A server to compare, doing one job with its best fair settings. docs/performance.md has the
 * reasons.
 */
enum Contender {
  /** Into the sink. */
  TURNGATE,
  /** Into its own store. */
  SESSIONS,
  /** The Collector, grouping by trace, with a synced queue. */
  COLLECTOR,
  /** The Collector, passing requests through in memory. */
  PASSTHROUGH,
  ROTEL,
  /** Into its own store. */
  PHOENIX;

  /** A server that is ready. */
  record Running(Child server, URI url, Trial.Count delivered) {}

  /** What a contender is started with. {@code command} pins it, and ends in a peer's binary. */
  record Setting(
      Path folder,
      List<String> command,
      Sink sink,
      String compression,
      boolean asSent,
      boolean grpc,
      int batchSpans,
      List<String> javaOptions) {}

  private static final String COLLECTOR_CONFIG =
      """
      receivers:
        otlp: {protocols: {%s: {endpoint: "127.0.0.1:%d", %s}}}
      processors:
        groupbytrace: {wait_duration: 6s, num_traces: 1000000}
        batch: {send_batch_size: %d, send_batch_max_size: %<d}
      extensions:
        file_storage: {directory: ., fsync: true}
      exporters:
        otlp_http:
          endpoint: %s
          compression: %s
          compression_params: {level: %d}
          sending_queue: {block_on_overflow: true, %s}
      service:
        extensions: [file_storage]
        telemetry: {metrics: {level: none}, logs: {level: warn}}
        pipelines:
          traces: {receivers: [otlp], processors: [%s], exporters: [otlp_http]}
      """;

  boolean isTurngate() {
    return this == TURNGATE || this == SESSIONS;
  }

  Running start(Setting on) throws IOException, InterruptedException {
    if (isTurngate()) {
      String exporter =
          this == SESSIONS ? "sessions: {}" : on.sink().exporter(on.compression(), !on.asSent());
      var gateway =
          new GatewayProcess(
              on.folder(),
              on.command(),
              Trial.SETTINGS + "exporters: {" + exporter + "}",
              on.javaOptions());
      return new Running(
          gateway,
          on.grpc() ? gateway.grpc() : gateway.url(),
          this == SESSIONS ? gateway::stored : on.sink()::spans);
    }
    int port = Child.freePort();
    String compression = on.compression();
    Child peer =
        switch (this) {
          case ROTEL -> rotel(on, port, compression);
          case PHOENIX -> phoenix(on, port);
          default -> collector(on, port, compression);
        };
    URI url =
        peer.await(
            () -> {
              new Socket(InetAddress.getLoopbackAddress(), port).close();
              return Optional.of(URI.create("http://127.0.0.1:" + port));
            });
    return new Running(
        peer,
        url,
        this == PHOENIX ? () -> rows(on.folder().resolve("phoenix.db")) : on.sink()::spans);
  }

  private Child collector(Setting on, int port, String compression) throws IOException {
    Files.writeString(
        on.folder().resolve("collector.yaml"),
        COLLECTOR_CONFIG.formatted(
            on.grpc() ? "grpc" : "http",
            port,
            on.grpc() ? "max_recv_msg_size_mib: 64" : "",
            on.batchSpans(),
            on.sink().url(),
            compression,
            compression.equals("none") ? 0 : 1,
            this == COLLECTOR ? "storage: file_storage" : "",
            this == COLLECTOR ? "groupbytrace, batch" : ""));
    return peer(on, "--config collector.yaml", Map.of("GOGC", "400"));
  }

  private static Child rotel(Setting on, int port, String compression) throws IOException {
    int other = Child.freePort();
    String arguments =
        "start --otlp-http-endpoint 127.0.0.1:%d --otlp-grpc-endpoint 127.0.0.1:%d --otlp-exporter-protocol http"
            + " --otlp-exporter-endpoint %s --otlp-exporter-compression %s --batch-max-size 2048";
    return peer(
        on,
        arguments.formatted(
            on.grpc() ? other : port, on.grpc() ? port : other, on.sink().url(), compression),
        Map.of());
  }

  private static Child phoenix(Setting on, int port) throws IOException {
    return peer(
        on,
        "serve",
        Map.of(
            "PHOENIX_HOST",
            "127.0.0.1",
            "PHOENIX_PORT",
            Integer.toString(port),
            "PHOENIX_GRPC_PORT",
            Integer.toString(Child.freePort()),
            "PHOENIX_WORKING_DIR",
            on.folder().toString(),
            "PHOENIX_TELEMETRY_ENABLED",
            "false",
            "PHOENIX_ALLOW_EXTERNAL_RESOURCES",
            "false"));
  }

  private static Child peer(Setting on, String arguments, Map<String, String> environment)
      throws IOException {
    return new Child(
        on.folder(),
        Stream.concat(on.command().stream(), Stream.of(arguments.split(" "))).toList(),
        environment);
  }

  private static long rows(Path phoenix) throws IOException {
    try (var database = DriverManager.getConnection("jdbc:sqlite:" + phoenix);
        var query = database.createStatement();
        ResultSet count = query.executeQuery("SELECT count(*) FROM spans")) {
      return count.getLong(1);
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
