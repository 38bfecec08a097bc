package dev.turngate.store;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.load.Prose;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an erasure takes, what it leaves, and that nothing brings it back or sends it on. */
class ErasureTest {
  private static final String RETRY =
      "retry_on_failure: {initial_interval: 2ms, max_interval: 10ms}";

  @TempDir Path folder;
  final Provider provider = new Provider();
  TestGateway gateway;
  Client client;

  ErasureTest() throws IOException {}

  private void start(String settings) throws IOException {
    gateway =
        new TestGateway(folder, settings.replace("URL", provider.url()).replace("RETRY", RETRY));
    client = gateway.client();
  }

  @AfterEach
  void stop() {
    gateway.close();
    provider.close();
  }

  /** The turn's history is long enough to be stored as copies of the turn before. */
  private static TestSpan[] turn(long trace, String user) {
    String history = Prose.any(40_000, new SplittableRandom(1));
    return new TestSpan[] {
      agent(10 * trace, 0, "a")
          .trace(trace)
          .session("s")
          .with("user.id", user)
          .said("zq" + user + "words", "done"),
      chat(10 * trace + 1, 10 * trace)
          .trace(trace)
          .usage(trace, 0)
          .said(history + " zq" + user + "prompt", "done")
    };
  }

  private JsonNode erase(String body) {
    gateway.pass(Duration.ofSeconds(1));
    var reply = client.postJson("/v1/erasures", body);
    assertThat(reply.statusCode()).isEqualTo(200);
    gateway.pass(Duration.ofSeconds(1));
    return Client.json(reply);
  }

  private List<Long> storedTraces() {
    return client.spans("s").stream().map(Seen::trace).distinct().toList();
  }

  private String storedBytes() throws IOException {
    if (gateway.postgres() != null) {
      return gateway.postgresRows();
    }
    var text = new StringBuilder();
    for (String file : List.of("sessions.db", "sessions.db-wal")) {
      text.append(
          Files.readString(folder.resolve("data").resolve(file), StandardCharsets.ISO_8859_1));
    }
    return text.toString();
  }

  @Test
  void usersTurns_goWithTheirScoresAndWords_andOthersInTheSessionStay() throws IOException {
    start("");
    gateway.store(turn(1, "annika"));
    gateway.store(turn(2, "bo"));
    String score =
        "{'id': 'x', 'name': 'thumbs', 'comment': 'zqannikacomment', 'span_id': '%016x'}"
            .formatted(11);
    client.score(score);
    gateway.settle();
    List<Seen> kept = client.spans("s").stream().filter(span -> span.trace() == 2).toList();

    assertThat(erase("{'user': 'annika', 'dry_run': true}").get("trace_ids")).hasSize(1);
    assertThat(storedBytes()).contains("zqannikawords", "zqannikacomment");
    JsonNode report = erase("{'user': 'annika'}");
    assertThat(report.get("trace_ids").get(0).asText()).isEqualTo("%032x".formatted(1));
    assertThat(report.get("exporters")).isEmpty();
    assertThat(report.get("journals_clear_by_ms").asLong()).isGreaterThan(gateway.clock.millis());
    assertThat(storedBytes()).doesNotContain("annika");
    assertThat(client.spans("s")).isEqualTo(kept);
    assertThat(client.json("/v1/usage").at("/total/input_tokens").asInt()).isEqualTo(2);

    gateway.pass(Duration.ofDays(2));
    client.score(score);
    client.score("{'name': 'thumbs', 'comment': 'zqannikalate', 'trace_id': '%032x'}".formatted(1));
    gateway.store(turn(1, "annika"));
    assertThat(storedBytes()).doesNotContain("annika");
    gateway.store(turn(3, "annika"));
    assertThat(storedTraces()).containsExactly(2L, 3L);
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 503})
  void backlog_openTurns_lateSpansAndScores_areNotSentOn(int outage) throws IOException {
    start(
        "exporters: {sessions: {}, file: {path: '${env:DIR}/out.jsonl'}, otlp_http: {endpoint: 'URL', signals: [traces, logs], encoding: json, RETRY}}");
    provider.script = call -> Provider.Reply.of(outage);
    gateway.store(turn(1, "annika"));
    gateway.store(turn(2, "bo"));
    client.score(
        "[{'name': 'annika', 'value': 1, 'trace_id': '%032x'}, {'name': 'annika', 'value': 1, 'span_id': '000000000000000a'}, {'name': 'bos', 'value': 1, 'trace_id': '%032x'}]"
            .formatted(1, 2));
    gateway.settle();
    client.awaitExported("file", 4);
    client.send(turn(3, "annika")[1]);
    client.send(turn(4, "annika"));
    client.score("{'name': 'annika', 'value': 1, 'span_id': '%016x'}".formatted(41));
    gateway.pass(Duration.ofSeconds(1));
    eventually(
        () -> assertThat(client.json(session("s")).at("/turngate/turns").asInt()).isEqualTo(3));
    client.awaitMetric("intake_lag_bytes", 0);
    client.awaitStored();

    assertThat(erase("{'metadata': {'user.id': 'annika'}}").get("exporters").toString())
        .isEqualTo("[\"file\"]");
    gateway.store(turn(3, "annika")[0]);
    provider.script = call -> Provider.Reply.of(200);
    gateway.drain();
    gateway.close();
    gateway.start();
    client = gateway.client();
    gateway.pass(Duration.ofDays(2));
    gateway.store(chat(99, 10).trace(1), chat(99, 30).trace(3), chat(99, 40).trace(4));
    gateway.drain();

    assertThat(provider.spans()).extracting(Seen::trace).containsExactly(2L, 2L);
    assertThat(
            provider.accepted.stream()
                .map(call -> call.body().text())
                .collect(Collectors.joining()))
        .contains("\"bos\"")
        .doesNotContain("annika");
    assertThat(Files.readString(folder.resolve("out.jsonl")))
        .doesNotContain("%032x".formatted(3), "%032x".formatted(4));
    assertThat(storedTraces()).containsExactly(2L);
    assertThat(client.all(SESSIONS)).hasSize(1);
    assertThat(storedBytes()).doesNotContain("annika");
  }

  @Test
  void parkedSpans_goToo() throws IOException {
    provider.script =
        call ->
            Provider.Reply.of(
                call.spans().stream().anyMatch(span -> span.id() % 10 == 1) ? 400 : 200);
    start("exporters: {sessions: {}, otlp_http: {endpoint: 'URL', RETRY}}");
    gateway.store(turn(1, "annika"));
    gateway.drain();
    gateway.store(turn(2, "bo"));
    gateway.drain();
    Path parked = folder.resolve("data/parked/otlp_http.jsonl");
    assertThat(Files.readString(parked)).contains("zqannikaprompt");
    assertThat(erase("{'user': 'annika'}").get("exporters").toString())
        .isEqualTo("[\"otlp_http\"]");
    assertThat(Files.readString(parked)).contains("zqboprompt").doesNotContain("annika");
    assertThat(client.metric("exporter_parked{exporter=\"otlp_http\"}")).isEqualTo(1);
  }

  @Test
  void keep_letsNamedAttributesThroughADrop() throws IOException {
    start(
        """
        exporters: {sessions: {}, otlp_http: {endpoint: 'URL'}}
        routes: [{to: [sessions, otlp_http], content: drop, keep: [tenant.id, user.id]}]
        """);
    gateway.store(
        agent(1, 0, "a")
            .session("s")
            .with("tenant.id", "acme")
            .with("user.id", "annika")
            .with("note", "private")
            .said("private", "private"),
        chat(2, 1));
    gateway.drain();
    assertThat(provider.spans().get(0).attributes())
        .containsEntry("tenant.id", "acme")
        .containsEntry("user.id", "annika");
    assertThat(provider.spans().toString()).doesNotContain("private");
    assertThat(erase("{'metadata': {'note': 'private'}}").get("complete").asBoolean()).isFalse();
    assertThat(erase("{'user': 'annika'}").toString()).contains("\"complete\":true,\"turns\":1,");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{}",
        "{'user': ''}",
        "{'user': null}",
        "{'user': 'bo', 'dryrun': true}",
        "{'user': 'bo', 'dry_run': 'true'}",
        "{'metadata': {'user.id': 'bo', 'a': 'b'}}"
      })
  void unclearRequest_erasesNothing(String body) throws IOException {
    start("");
    gateway.store(turn(2, "bo"));
    assertThat(client.postJson("/v1/erasures", body).statusCode()).isEqualTo(400);
    assertThat(storedTraces()).containsExactly(2L);
  }
}
