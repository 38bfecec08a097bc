package dev.turngate.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.config.ConfigFile;
import dev.turngate.gateway.Gateway;
import dev.turngate.load.Child;
import dev.turngate.testing.Broker;
import dev.turngate.testing.Certificate;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.TestSpan;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers that want a password over TLS. */
class ReplicatedCT {
  private static final String BROKER =
      """
      process.roles=%1$s
      node.id=%2$d
      controller.quorum.voters=1@127.0.0.1:%3$d
      listeners=PLAINTEXT://127.0.0.1:%%1$s,SASL_SSL://127.0.0.1:%4$d%5$s
      listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
      offsets.topic.replication.factor=3
      ssl.keystore.type=PKCS12
      ssl.keystore.location=%6$s
      ssl.keystore.password=%7$s
      sasl.enabled.mechanisms=PLAIN
      listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_gateway="zqx-right";
      """;

  private static final String NODE =
      """
      data_dir: '%1$s/%2$s'
      receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}
      turns: {grace: 200ms}
      exporters: {otlp_http: {endpoint: '%3$s'}}
      journal:
        kafka:
          brokers: ['127.0.0.1:%4$d']
          partitions: 3
          properties:
            security.protocol: SASL_SSL
            ssl.truststore.type: PEM
            ssl.truststore.location: '%1$s/cert.pem'
            sasl.mechanism: PLAIN
            sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required username="gateway" password="%2$s";
      """;

  @TempDir Path folder;
  final List<Broker> brokers = new ArrayList<>();

  @AfterEach
  void stop() {
    brokers.forEach(Broker::close);
  }

  /** Returns the first one's port for clients. */
  private int startBrokers() throws Exception {
    Certificate.create(folder);
    int controller = Child.freePort();
    int first = Child.freePort();
    for (int id = 1; id <= 3; id++) {
      brokers.add(
          new Broker(
              System.getProperty("java.class.path"),
              BROKER.formatted(
                  id == 1 ? "broker,controller" : "broker",
                  id,
                  controller,
                  id == 1 ? first : Child.freePort(),
                  id == 1 ? ",CONTROLLER://127.0.0.1:" + controller : "",
                  folder.resolve("server.p12"),
                  Certificate.PASSWORD)));
    }
    return first;
  }

  private Gateway node(String password, Provider provider, int port) throws Exception {
    return new Gateway(
        () -> ConfigFile.parse(NODE.formatted(folder, password, provider.url(), port), Map.of()),
        Clock.systemUTC());
  }

  private static int send(Client node, List<TestSpan> spans) {
    return node.post("/v1/traces", Client.PROTO, TestSpan.request(spans).toByteArray())
        .statusCode();
  }

  @Test
  void brokerThatDies_takesNoOpenTurnWithIt_andAWrongPasswordIs503() throws Exception {
    int port = startBrokers();
    List<TestSpan> calls =
        LongStream.rangeClosed(1, 30)
            .mapToObj(trace -> TestSpan.chat(2, 1).trace(trace).usage(1, 2))
            .toList();
    List<TestSpan> agents =
        LongStream.rangeClosed(1, 30)
            .mapToObj(trace -> TestSpan.agent(1, 0, "a").trace(trace))
            .toList();
    try (var provider = new Provider()) {
      try (var stranger = node("zqx-wrong", provider, port)) {
        assertThat(send(new Client(stranger.urls().get("http")), calls)).isEqualTo(503);
      }
      try (var gateway = node("zqx-right", provider, port)) {
        var client = new Client(gateway.urls().get("http"));
        Client.eventually(() -> assertThat(send(client, calls)).isEqualTo(200));
        client.awaitMetric("turns_open", 30);

        brokers.get(2).kill();
        Client.eventually(() -> assertThat(send(client, agents)).isEqualTo(200));

        Client.eventually(() -> assertThat(provider.spans()).hasSize(60));
        assertThat(provider.spans())
            .allMatch(span -> "a".equals(span.get("agent.id")) && span.get("late") == null)
            .filteredOn(span -> span.id() == 1)
            .allMatch(span -> Long.valueOf(3).equals(span.get("usage.total_tokens")));
      }
    }
  }
}
