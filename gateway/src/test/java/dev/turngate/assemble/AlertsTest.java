package dev.turngate.assemble;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Slice;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class AlertsTest {
  private static final Duration MOMENT = Duration.ofSeconds(1);

  @TempDir Path folder;
  final Provider webhook = new Provider();
  TestGateway gateway;

  AlertsTest() throws IOException {}

  private String alert(String when) {
    return "alerts: [{name: watch, when: '%s', webhook: {url: '%s/T0KEN-of-the-hook', headers: {x-key: k}, retry_on_failure: {initial_interval: 2ms, max_interval: 10ms}}}]\n"
        .formatted(when, webhook.url());
  }

  private void start(String settings) throws IOException {
    gateway = new TestGateway(folder, settings);
  }

  @AfterEach
  void stop() {
    gateway.close();
    webhook.close();
  }

  private void send(TestSpan... spans) {
    gateway.client().send(spans);
    gateway.pass(MOMENT);
  }

  private List<JsonNode> messages() throws IOException {
    var bodies = new ArrayList<JsonNode>();
    for (Provider.Call call : webhook.accepted) {
      bodies.add(Seen.JSON.readTree(call.body().text()));
    }
    return bodies;
  }

  private JsonNode awaitMessage() throws IOException {
    eventually(() -> assertThat(webhook.accepted).hasSize(1));
    return messages().get(0);
  }

  /** Lets the time pass, and returns once the assembler has acted on it. */
  private void pass(Duration time) {
    gateway.pass(time);
    gateway.client().send(span(1, 0, "tick").trace(gateway.clock.millis()));
    gateway.pass(Duration.ZERO);
  }

  private void restart() throws IOException {
    gateway.close();
    gateway.start();
  }

  private static TestSpan search(long id) {
    return tool(id, 1, "search")
        .session("s")
        .with("gen_ai.tool.call.arguments", "{\"q\": \"private words\"}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "exporters: {debug: {}}"})
  void loopingAgent_firesOnce_whileItRuns(String exporters) throws IOException {
    start("public_url: https://traces.example.com/gate/\n" + alert("turn.loops > 0") + exporters);
    send(
        chat(2, 1).session("s").usage(1000, 234).said("private words", "private words"), search(3));
    send(search(4), search(5), search(6));

    JsonNode body = awaitMessage();
    assertThat(body.toString()).doesNotContain("private");
    assertThat(Seen.JSON.convertValue(body, new TypeReference<Map<String, Object>>() {}))
        .containsAllEntriesOf(
            Map.of(
                "alert",
                "watch",
                "reason",
                "turn.loops > 0",
                "count",
                1,
                "project",
                "default",
                "session_id",
                "s"))
        .containsAllEntriesOf(Map.of("outcome", "in_progress", "total_tokens", 1234, "loops", 1))
        .containsEntry(
            "url",
            "https://traces.example.com/gate/#/sessions/s/turns/"
                + body.get("turn_id").asText()
                + "?project=default");
    assertThat(body.get("text").asText())
        .contains("`watch`", "still running", "1,234 tokens", "1 loop", body.get("url").asText());
    assertThat(webhook.accepted.get(0).headers().getFirst("x-key")).isEqualTo("k");
    if (exporters.isEmpty()) {
      eventually(
          () ->
              assertThat(
                      gateway
                          .client()
                          .json(Client.session("s") + "/turns")
                          .at("/data/0/turngate/alerts"))
                  .hasToString("[\"watch\"]"));
    }

    send(search(7));
    restart();
    send(search(8), agent(1, 0, "a"));
    gateway.drain();
    send(search(9));
    gateway.drain();
    assertThat(webhook.calls).hasSize(1);
    if (exporters.isEmpty()) {
      assertThat(
              gateway.client().json(Client.session("s") + "/turns").at("/data/0/turngate/alerts"))
          .hasToString("[\"watch\"]");
    }
  }

  @Test
  void turnThatRunsPastTheLateWindow_doesNotFireAgainAfterARestart() throws IOException {
    start(alert("turn.total_tokens > 10") + "turns: {late_window: 1m}");
    send(chat(2, 1).usage(10, 10));
    awaitMessage();
    for (int i = 3; i < 12; i++) {
      pass(Duration.ofMinutes(i % 4 == 0 ? 11 : 2));
      pass(Duration.ofSeconds(10));
      send(chat(i, 1).usage(10, 10));
    }
    restart();
    send(agent(1, 0, "a"));
    gateway.drain();
    assertThat(webhook.calls).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"5, false", "5, true", "45, false", "45, true"})
  void agentThatHangs_firesAfterItsSilence_andOneThatEndedDoesNot(int minutes, boolean restarts)
      throws IOException {
    start(
        alert(
            "turn.silence > duration(\"%dm\") && turn.silence < duration(\"2h\")"
                .formatted(minutes)));
    send(agent(1, 0, "ended").trace(2));
    send(chat(2, 1).session("s"));
    pass(Duration.ofMinutes(4));
    send(chat(3, 1));
    if (restarts && minutes < 10) {
      restart();
    }
    for (int minute = 1; minute < minutes; minute++) {
      pass(Duration.ofMinutes(1));
    }
    if (restarts && minutes > 10) {
      restart();
    }
    pass(Duration.ofSeconds(50));
    assertThat(gateway.client().metric("alerts_fired_total{alert=\"watch\"}")).isZero();

    pass(Duration.ofSeconds(12));
    JsonNode body = awaitMessage();
    assertThat(body.get("session_id").asText()).isEqualTo("s");
    assertThat(body.get("silence_ms").asLong())
        .isBetween(minutes * 60_000L, minutes * 60_000L + 5000);
  }

  @Test
  void failedTurn_firesBeforeItsGraceIsOver_withItsSendersNameAsPlainText() throws IOException {
    start(alert("turn.outcome == \"failed\""));
    String name = "`<!channel> [pay](https://evil.example) @here *now*\n<b>";
    send(agent(1, 0, name).session("*a* <b>").failed("private words"));

    JsonNode body = awaitMessage();
    assertThat(body.get("agent").asText()).isEqualTo(name);
    assertThat(body.toString()).doesNotContain("private");
    assertThat(body.get("text").asText())
        .doesNotContainPattern("[<>\\[\\]()@*\\n]|evil\\.example|``")
        .contains("failed");
  }

  @Test
  void whatARouteHides_isNotInTheMessage() throws IOException {
    start(
        alert("true")
            + "routes: [{to: [sessions], redact: {keys: [gen_ai.agent.name], builtin: [emails]}}]");
    send(agent(1, 0, "hidden-agent").session("ann@example.com"), chat(2, 1).usage(1, 2));

    assertThat(awaitMessage().toString())
        .doesNotContain("hidden-agent", "ann", "example.com")
        .contains("\"total_tokens\":3");
  }

  @Test
  void namesThatNoRouteHides_stayInTheMessageUnderMasks() throws IOException {
    start(alert("true") + "routes: [{to: [sessions], redact: {builtin: [emails]}}]");
    send(agent(1, 0, "support").session("s"));

    assertThat(awaitMessage().toString()).contains("\"agent\":\"support\"", "\"session_id\":\"s\"");
  }

  @Test
  void storm_isOneMessageWithACount_evenWhereItShedsPreviews() throws IOException {
    start(alert("turn.total_tokens > 0"));
    send(
        LongStream.rangeClosed(1, 3000)
            .mapToObj(trace -> chat(2, 1).trace(trace).usage(1, 1))
            .toArray(TestSpan[]::new));

    JsonNode body = awaitMessage();
    assertThat(body.get("count").asInt()).isEqualTo(3000);
    assertThat(body.get("turns")).hasSize(20);
    assertThat(body.get("text").asText()).contains("3,000 turns");
  }

  @Test
  void webhookThatFails_isRetriedWithTheSameIds_acrossARestart() throws IOException {
    webhook.script =
        call -> new Provider.Reply(404, Map.of(), Slice.of("no hook at " + call.path()));
    start(alert("true"));
    send(agent(1, 0, "a"), agent(1, 0, "b").trace(2));
    eventually(
        () ->
            assertThat(
                    gateway
                        .client()
                        .json("/v1/admin/status")
                        .at("/exporters/1/last_error")
                        .asText())
                .endsWith("HTTP 404: no hook at [REDACTED]"));
    gateway.close();
    String firstId = Seen.JSON.readTree(webhook.calls.get(0).body().text()).get("id").asText();

    var answers = new AtomicInteger();
    webhook.script = call -> Provider.Reply.of(answers.incrementAndGet() == 2 ? 500 : 200);
    gateway.start();
    gateway.drain();
    assertThat(messages())
        .extracting(body -> body.get("id").asText())
        .hasSize(2)
        .doesNotHaveDuplicates()
        .contains(firstId);
  }

  @Test
  void alertThatAReloadAdds_seesTheTurnsThatAreOpen() throws Exception {
    start("");
    send(chat(2, 1).usage(10, 10));
    gateway.reload(alert("turn.total_tokens > 10"));
    pass(MOMENT);

    JsonNode body = awaitMessage();
    assertThat(body.get("session_id").isNull()).isTrue();
    assertThat(body.get("url").asText()).contains("/#/?q=" + body.get("trace_id").asText());
  }

  @Test
  void eachTurnOfABatchJob_firesByItself() throws IOException {
    start(alert("turn.total_tokens > 10"));
    send(
        span(1, 0, "job"),
        agent(2, 1, "a").session("x").usage(10, 10),
        agent(3, 1, "a").session("y").usage(1, 1),
        agent(4, 1, "a").session("z").usage(20, 1));
    gateway.drain();

    assertThat(messages())
        .extracting(body -> body.get("session_id").asText())
        .containsExactlyInAnyOrder("x", "z");
  }

  @Test
  void traceThatTurnsOutToHoldSeveralTurns_doesNotFireAgain() throws IOException {
    start(alert("turn.total_tokens > 10"));
    send(chat(4, 2).usage(10, 10));
    awaitMessage();
    send(span(1, 0, "job"), agent(2, 1, "a").session("x"), agent(3, 1, "a").session("y"));
    gateway.drain();

    assertThat(webhook.calls).hasSize(1);
  }
}
