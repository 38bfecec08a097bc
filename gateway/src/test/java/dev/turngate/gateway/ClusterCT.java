package dev.turngate.gateway;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import dev.turngate.config.ConfigFile;
import dev.turngate.store.PostgresUrl;
import dev.turngate.store.StoreCopy;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.Servers;
import dev.turngate.testing.Stored;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes in this process, on a real broker and database and the real clock. */
class ClusterCT {
  @TempDir Path folder;
  final String prefix = UUID.randomUUID().toString();
  final List<Gateway> nodes = new ArrayList<>();
  String database;
  Provider provider;

  @BeforeEach
  void prepare() throws IOException {
    database = Servers.newDatabase();
    provider = new Provider();
  }

  @AfterEach
  void stop() {
    nodes.forEach(Gateway::close);
    provider.close();
  }

  private Client start(String yaml) throws Exception {
    String own =
        "data_dir: '%s/%d'\nreceivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}\n"
            .formatted(folder, nodes.size());
    nodes.add(new Gateway(() -> ConfigFile.parse(own + yaml, Map.of()), Clock.systemUTC()));
    return new Client(nodes.get(nodes.size() - 1).urls().get("http"));
  }

  private Client node(String more) throws Exception {
    Client node =
        start(
            """
            journal: {kafka: {brokers: ['%s'], prefix: %s, partitions: 3}}
            exporters: {sessions: {url: '%s'}, otlp_http: {endpoint: '%s'}}
            """
                    .formatted(Servers.broker().address(), prefix, database, provider.url())
                + more);
    eventually(() -> assertThat(node.get("/readyz").statusCode()).isEqualTo(200));
    return node;
  }

  private static List<Path> cases() throws IOException {
    var cases = new ArrayList<>(Client.recordings());
    Path more = Path.of("../../shared/captures");
    try (Stream<Path> folders = Files.isDirectory(more) ? Files.list(more) : Stream.empty()) {
      folders.filter(each -> Files.exists(each.resolve("case.json"))).sorted().forEach(cases::add);
    }
    return cases;
  }

  @Test
  void threeNodes_giveWhatOneDoes_andSoDoesACopyOfItsStore() throws Exception {
    String turns = "turns: {grace: 500ms, idle_timeout: 3s}";
    Client alone = start(turns);
    List<Client> three = List.of(node(turns), node(turns), node(turns));
    eventually(
        () -> three.forEach(node -> assertThat(node.metric("intake_partitions")).isEqualTo(1)));
    var random = new Random(1);
    for (Path recording : cases()) {
      for (JsonNode request :
          Seen.JSON.readTree(recording.resolve("case.json").toFile()).get("requests")) {
        byte[] body = Files.readAllBytes(recording.resolve(request.get("file").asText()));
        // Gemini CLI's logs do not name their turn, so docs/receiving.md asks that they go to one
        // node.
        int node = recording.endsWith("cli-gemini") ? 0 : random.nextInt(3);
        for (Client to : List.of(alone, three.get(node))) {
          assertThat(
                  to.post(request.get("path").asText(), request.get("content_type").asText(), body)
                      .statusCode())
              .isEqualTo(200);
        }
      }
    }
    alone.awaitMetric("intake_lag_bytes", 0);
    alone.awaitMetric("turns_open", 0);
    alone.awaitStored();
    Map<String, Object> expected = Stored.of(alone);
    assertThat(expected).hasSizeGreaterThan(500);
    eventually(() -> assertThat(differences(Stored.of(three.get(1)), expected)).isEmpty());
    eventually(
        () -> assertThat(provider.spans()).hasSize((int) alone.metric("spans_assembled_total")));
    String overview = "/v1/dashboard/overview?by=model&range_ms=31536000000";
    assertThat(three.get(2).json(overview)).isEqualTo(alone.json(overview));

    String copy = Servers.newDatabase();
    Path file = folder.resolve("0/sessions.db");
    assertThat(StoreCopy.run(file, new PostgresUrl(copy, null, null), (rows, of) -> {}))
        .isPositive();
    Client copied = start(turns + "\nexporters: {sessions: {url: '" + copy + "'}}");
    assertThat(differences(Stored.of(copied), expected)).isEmpty();
    assertThat(copied.json("/v1/dashboard/search?q=order"))
        .isEqualTo(alone.json("/v1/dashboard/search?q=order"));
    copied.send(agent(1, 0, "a").trace(77).session("after the copy"));
    eventually(
        () ->
            assertThat(copied.all(Client.SESSIONS))
                .anyMatch(session -> session.get("id").asText().equals("after the copy")));
    assertThatThrownBy(
            () -> StoreCopy.run(file, new PostgresUrl(copy, null, null), (rows, of) -> {}))
        .hasMessageContaining("not empty");
  }

  private static List<String> differences(Map<String, Object> found, Map<String, Object> expected) {
    return Sets.union(found.keySet(), expected.keySet()).stream()
        .filter(key -> !String.valueOf(found.get(key)).equals(String.valueOf(expected.get(key))))
        .limit(2)
        .map(key -> key + ": " + found.get(key) + " for " + expected.get(key))
        .toList();
  }

  @Test
  void openTurn_isHandedOverWhole_andRolesMayBeApart() throws Exception {
    String turns = "turns: {grace: 200ms}\n";
    Client first = node(turns + "roles: [assemble]");
    Client front = node(turns + "roles: [receive]");
    node(turns + "roles: [export]");
    Client reader = node(turns + "roles: [api]");
    front.send(chat(2, 1).usage(5, 5).with("large", "x".repeat(3_000_000)));
    front.send(agent(1, 0, "a").trace(2).session("closed"));
    eventually(() -> assertThat(provider.spans()).hasSize(1));
    first.awaitMetric("turns_open", 1);
    nodes.get(0).close();

    node(turns + "roles: [assemble]");
    front.send(agent(1, 0, "a").session("s"));
    front.send(agent(1, 0, "a").trace(2).session("closed"));
    eventually(() -> assertThat(reader.spans("s")).hasSize(2));
    eventually(
        () ->
            assertThat(provider.spans())
                .hasSize(3)
                .filteredOn(span -> span.trace() == 1)
                .allMatch(span -> "a".equals(span.get("agent.id")) && span.get("late") == null));
    assertThat(reader.post("/v1/traces", Client.PROTO, new byte[0]).statusCode()).isEqualTo(404);
    assertThat(front.get(Client.SESSIONS).statusCode()).isEqualTo(404);
  }

  @Test
  void writersOnSeveralNodes_amendOneSession() throws Exception {
    var writers = new ArrayList<Client>();
    for (int i = 0; i < 3; i++) {
      writers.add(start("turns: {grace: 1ms}\nexporters: {sessions: {url: '" + database + "'}}"));
    }
    for (int trace = 1; trace <= 60; trace++) {
      writers.get(0).send(agent(1, 0, "a").trace(trace).session("s"));
      writers.get(1).send(chat(2, 0).trace(trace).usage(1, 2));
      writers.get(2).send(chat(3, 0).trace(trace).usage(3, 4));
    }
    eventually(
        () ->
            assertThat(writers.get(1).all(Client.SESSIONS))
                .singleElement()
                .satisfies(
                    session -> {
                      assertThat(session.at("/turngate/turns").asInt()).isEqualTo(60);
                      assertThat(session.at("/turngate/spans").asInt()).isEqualTo(180);
                      assertThat(session.at("/usage/total_tokens").asInt()).isEqualTo(600);
                    }));
    assertThat(writers.get(2).json("/v1/dashboard/overview").at("/total/output_tokens").asInt())
        .isEqualTo(360);
  }

  @Test
  void unreachableKafka_is503() throws Exception {
    try (var silent = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      Client node =
          start(
              "journal: {kafka: {brokers: ['127.0.0.1:%d']}}\nexporters: {debug: {}}"
                  .formatted(silent.getLocalPort()));
      assertThat(
              node.post("/v1/traces", Client.PROTO, request(chat(1, 0)).toByteArray()).statusCode())
          .isEqualTo(503);
      assertThat(node.get("/readyz").statusCode()).isEqualTo(503);
      assertThat(node.get("/healthz").statusCode()).isEqualTo(200);
    }
  }
}
