package dev.turngate.testing;

import dev.turngate.load.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;

/** One Kafka broker that is its own controller. */
public final class Broker extends Service {
  private static final String CONFIG =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://127.0.0.1:%1$s,CONTROLLER://127.0.0.1:%2$s
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@127.0.0.1:%2$s
      log.dirs=data
      offsets.topic.replication.factor=1
      offsets.topic.num.partitions=1
      group.initial.rebalance.delay.ms=0
      broker.session.timeout.ms=3000
      broker.heartbeat.interval.ms=500
      log.cleaner.dedupe.buffer.size=4000000
      """;

  private final List<String> java;

  /** {@code classpath} has Kafka's server. */
  public Broker(String classpath) throws IOException, InterruptedException {
    this(classpath, "");
  }

  /** {@code settings} go over the usual ones. In them, {@code %1$s} is its port. */
  public Broker(String classpath, String settings) throws IOException, InterruptedException {
    java =
        List.of(
            Child.java(),
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            classpath);
    Files.writeString(
        scratch.folder().resolve("broker.properties"),
        (CONFIG + settings).formatted(port, Child.freePort()));
    setUp(
        java(
            "kafka.tools.StorageTool",
            "format",
            "-t",
            "turngate-scratch-kafka",
            "-c",
            "broker.properties"));
    start();
  }

  private List<String> java(String... arguments) {
    return Stream.concat(java.stream(), Stream.of(arguments)).toList();
  }

  @Override
  List<String> command() {
    return java("kafka.Kafka", "broker.properties");
  }

  @Override
  void probe() throws ExecutionException, InterruptedException, IOException {
    try (var admin =
        Admin.create(
            Map.of(
                "bootstrap.servers",
                address(),
                "request.timeout.ms",
                2000,
                "default.api.timeout.ms",
                2000))) {
      if (admin.describeCluster().nodes().get().isEmpty()) {
        throw new IOException("no broker yet");
      }
    }
  }

  public String address() {
    return "127.0.0.1:" + port;
  }
}
