package dev.turngate.score;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Trees;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scores from their arrival to their turn, and on to the exporters that took it. */
class ScoresTest {
  private static final String TRACE = "%032x".formatted(1);
  private static final String RESPONSE = "chatcmpl-0123456789abcdef";

  @TempDir Path folder;
  final Provider provider = new Provider();
  TestGateway gateway;
  Client client;

  ScoresTest() throws IOException {}

  private void start(String settings) throws IOException {
    gateway = new TestGateway(folder, settings.replace("URL", provider.url()));
    client = gateway.client();
  }

  @AfterEach
  void stop() {
    gateway.close();
    provider.close();
  }

  private void storeTurn() {
    gateway.store(
        agent(1, 0, "a").session("s").during(0, 2),
        chat(2, 1).during(0, 1).with("gen_ai.response.id", RESPONSE));
  }

  private JsonNode turn() {
    return client.json(session("s") + "/turns/turn_" + TRACE).get("turngate");
  }

  private List<String> scores() {
    gateway.settle();
    return turn()
        .get("scores")
        .valueStream()
        .map(
            score ->
                Stream.of("name", "value", "label", "comment", "span_id")
                    .filter(score::has)
                    .map(each -> score.get(each).asText().replaceFirst("^0{15}", "#"))
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  private List<JsonNode> posted(String path) {
    return provider.accepted.stream()
        .filter(call -> call.path().equals(path))
        .map(call -> Trees.parsed(TextNode.valueOf(call.body().text())))
        .toList();
  }

  private void sendEvent(String ids, String attributes) {
    String log =
        "{'resourceLogs': [{'scopeLogs': [{'logRecords': [{'eventName': 'gen_ai.evaluation.result', %s 'attributes': [{'key': 'gen_ai.evaluation.name', 'value': {'stringValue': 'event'}}, %s]}]}]}]}";
    assertThat(Client.json(client.postJson("/v1/logs", log.formatted(ids, attributes)))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyForm_findsItsTurnAndStep_beforeItOrWeeksAfter(boolean before) throws IOException {
    start("");
    if (!before) {
      storeTurn();
      gateway.store(
          agent(7, 0, "judge").trace(2).during(50, 60).said("judge %016x".formatted(2), "ok"));
      gateway.pass(Duration.ofDays(21));
    }
    String span = "%016x".formatted(2);
    client.score(
        "[{'name': 'own', 'value': true, 'comment': 'good', 'trace_id': 'trace_%s'}, {'name': 'session', 'label': 'solved', 'session_id': 's'}]"
            .formatted(TRACE));
    client.postJson(
        "/api/public/scores",
        "[{'name': 'langfuse', 'value': 0.5, 'traceId': '%s', 'observationId': '%s'}, {'name': 'run', 'value': 1, 'datasetRunId': 'd'}, {'name': 'up', 'value': 1.0, 'dataType': 'BOOLEAN', 'traceId': '%1$s'}]"
            .formatted(TRACE, span));
    client.postJson(
        "/api/public/ingestion",
        "{'batch': [{'type': 'score-create', 'body': {'name': 'older', 'value': 'kind', 'traceId': '%s'}}]}"
            .formatted(TRACE));
    client.postJson(
        "/feedback",
        "{'key': 'langsmith', 'score': 2, 'run_id': '00000000-0000-0000-0000-000000000002'}");
    client.postJson(
        "/v1/span_annotations",
        "{'data': [{'name': 'phoenix', 'span_id': '%s', 'result': {'label': 'ok', 'explanation': 'why'}}]}"
            .formatted(span));
    for (int retry = 0; retry < 2; retry++) {
      sendEvent(
          "",
          "{'key': 'gen_ai.response.id', 'value': {'stringValue': '%s'}}, {'key': 'gen_ai.evaluation.score.value', 'value': {'intValue': 4}}"
              .formatted(RESPONSE));
    }
    if (before) {
      gateway.settle();
      gateway.close();
      gateway.start();
      client = gateway.client();
      storeTurn();
    }
    assertThat(scores())
        .containsExactlyInAnyOrder(
            "own 1.0 true good",
            "session solved",
            "langfuse 0.5 #2",
            "up 1.0 true",
            "older kind",
            "langsmith 2.0 #2",
            "phoenix ok why #2",
            "event 4.0 #2");
    assertThat(turn().get("duration_ms").asInt()).isEqualTo(2000);
    assertThat(client.json(session("s")).at("/turngate/scores").findValuesAsText("name"))
        .containsExactly("session");
    assertThat(client.json(session("s") + "/turns/turn_" + TRACE + "/spans").at("/data/1/scores"))
        .hasSize(4);
    assertThat(client.json("/v1/dashboard/search?score=older%3Dkind").get("data")).hasSize(1);
    assertThat(client.json("/v1/dashboard/search?score=langfuse+%3E%3D+0.6").get("data")).isEmpty();
  }

  @Test
  void sameId_replaces_andPrometheusCountsBoth() throws IOException {
    start("");
    storeTurn();
    client.score(
        "{'id': 'x', 'name': 'thumbs', 'value': 1, 'comment': 'first', 'trace_id': '%s'}"
            .formatted(TRACE));
    client.score("{'id': 'x', 'name': 'thumbs', 'value': -3, 'trace_id': '%s'}".formatted(TRACE));
    assertThat(scores()).containsExactly("thumbs -3.0");
    assertThat(client.metric("agent_scores_total{name=\"thumbs\",project=\"default\"}"))
        .isEqualTo(2);
    assertThat(client.metric("agent_score_values{name=\"thumbs\",project=\"default\"}"))
        .isEqualTo(-2);
  }

  @Test
  void feedbackAndEvaluationsAsSpans_changeNoTiming() throws IOException {
    start("");
    storeTurn();
    gateway.store(
        span(3, 1, "feedback")
            .during(1200, 1201)
            .event(
                "gen_ai.evaluation.result",
                "gen_ai.evaluation.name",
                "thumbs",
                "gen_ai.evaluation.score.value",
                "0"),
        span(4, 0, "judge").with("openinference.span.kind", "EVALUATOR").during(1300, 1310),
        chat(5, 4).during(1301, 1309));
    assertThat(scores()).containsExactly("thumbs 0.0 #3");
    assertThat(turn().get("duration_ms").asInt()).isEqualTo(2000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'value': 1, 'session_id': 's'} | needs a name",
        "{'name': 'a', 'session_id': 's'} | needs a value",
        "{'name': 'a', 'value': 1} | id of a trace",
        "{'name': 'a', 'value': 'x', 'session_id': 's'} | goes in label",
        "{'name': 'a', 'value': 1e308, 'session_id': 's'} | finite",
        "{'name': 'a', 'value': 1, 'traceId': 's'} | only these members",
        "[{'name': 'a', 'value': 1, 'session_id': 's'}, {'name': 'a', 'value': 1, 'trace_id': 'abc'}] | score 2: trace_id must be 32 hex digits",
        "{'name': | JSON"
      })
  void mistake_isNamed_andNothingIsKept(String body, String cause) throws IOException {
    start("");
    storeTurn();
    var reply = client.postJson("/v1/scores", body);
    assertThat(reply.statusCode()).isEqualTo(400);
    assertThat(Client.json(reply).get("message").asText()).contains(cause);
    assertThat(scores()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/api/public/v2/prompts/a",
        "/commits/me/a/latest",
        "/v1/prompts/a/latest",
        "/datasets"
      })
  void otherVendorPaths_sayWhatTheGatewayDoesNotDo(String path) throws IOException {
    start("");
    var reply = client.get(path);
    assertThat(reply.statusCode()).isEqualTo(404);
    assertThat(new String(reply.body(), UTF_8)).contains("keeps no prompts");
  }

  @Test
  void score_followsItsTurn_underTheRoutesPrivacy_inEachProvidersForm() throws IOException {
    start(
        """
        exporters:
          sessions: {}
          otlp_http/langfuse: {endpoint: 'URL/api/public/otel', provider: langfuse}
          otlp_http/phoenix: {endpoint: 'URL/phoenix', provider: phoenix}
          otlp_http/logs: {endpoint: 'URL/logs', signals: [traces, logs], encoding: json}
          otlp_http/spans: {endpoint: 'URL/spans'}
        routes:
          - {to: [sessions, otlp_http/spans]}
          - {when: turn.agent == "a", to: [otlp_http/langfuse], redact: {builtin: [emails]}}
          - {when: turn.agent == "a", to: [otlp_http/phoenix, otlp_http/logs], content: drop}
        """);
    String score =
        "{'id': '%s', 'name': 'thumbs', 'value': 0, 'comment': 'ask a@b.io', 'span_id': '%016x'}";
    client.score(score.formatted("early", 2));
    storeTurn();
    gateway.store(agent(9, 0, "hr").trace(2));
    gateway.pass(Duration.ofDays(21));
    client.score(score.formatted("secret", 9));
    client.score(score.formatted("late", 2));

    eventually(() -> assertThat(posted("/api/public/scores")).hasSize(2));
    gateway.drain();
    assertThat(posted("/api/public/scores").get(0).toString())
        .isEqualTo(
            "{'id':'early','name':'thumbs','comment':'ask [REDACTED]','traceId':'%s','observationId':'%016x','value':0.0,'dataType':'NUMERIC'}"
                .formatted(TRACE, 2)
                .replace('\'', '"'));
    assertThat(
            posted("/phoenix/v1/span_annotations").stream()
                .flatMap(body -> body.findValuesAsText("identifier").stream()))
        .containsExactlyInAnyOrder("early", "late");
    assertThat(posted("/logs/v1/logs").toString())
        .contains("gen_ai.evaluation.result", "early", "late", TRACE);
    assertThat(provider.calls)
        .noneMatch(
            call ->
                call.body().text().matches("(?s).*(secret|a@b).*")
                    || call.path().equals("/spans/v1/logs"));
  }

  @Test
  void withoutAStore_scoresGoWhereEveryTurnGoes_onceEach_throughARateLimit() throws IOException {
    provider.script = call -> Provider.Reply.of(provider.calls.size() % 3 == 0 ? 429 : 200);
    start(
        "exporters: {otlp_http: {endpoint: 'URL/api/public/otel', provider: langfuse, retry_on_failure: {initial_interval: 1ms, max_interval: 2ms}}}");
    client.score(
        IntStream.range(0, 10)
            .mapToObj(
                id -> "{'id': '%d', 'name': 'a', 'label': 'b', 'session_id': 's'}".formatted(id))
            .toList()
            .toString());
    gateway.drain();
    assertThat(posted("/api/public/scores"))
        .hasSize(10)
        .doesNotHaveDuplicates()
        .allMatch(score -> score.get("sessionId").asText().equals("s"));
  }
}
