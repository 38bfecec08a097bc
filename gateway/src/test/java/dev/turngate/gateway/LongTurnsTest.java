package dev.turngate.gateway;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Turns that run for long, pause, or send their top span last. */
class LongTurnsTest {
  private static final String NOT_HR = "when: 'turn.agent != \"hr\"'";

  @TempDir Path folder;
  TestGateway gateway;

  /** The file gets what the route takes, and the store gets everything. */
  private void start(String route) throws IOException {
    gateway =
        new TestGateway(
            folder,
            "exporters: {sessions: {}, file: {path: '${env:DIR}/out.jsonl', normalize: true}}\nroutes: [{%s, to: [file]}, {to: [sessions]}]"
                .formatted(route));
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  private void restart() throws IOException {
    gateway.close();
    gateway.start();
  }

  /** Lets the idle timeout pass, and returns all that the file has. */
  private List<Seen> written() throws IOException {
    gateway.drain();
    return Seen.in(folder.resolve("out.jsonl"));
  }

  private void passGrace() {
    gateway.pass(Duration.ofSeconds(7));
    gateway.client().awaitMetric("turns_open", 0);
  }

  /** Returns the samples of a metric about agents, without the project's label. */
  private List<String> samples(String name) {
    return new String(gateway.client().get("/metrics").body(), StandardCharsets.UTF_8)
        .lines()
        .filter(line -> line.startsWith("turngate_agent_" + name + "{"))
        .map(
            line ->
                line.substring(line.indexOf('{'))
                    .replaceAll(",?project=\"default\"", "")
                    .replace("\"", ""))
        .toList();
  }

  @Test
  void largeTurn_isJudgedByItsAgent() throws IOException {
    start(NOT_HR);
    for (long id = 2; id <= 71; id++) {
      gateway.client().send(chat(id, 1).with("history", "x".repeat(500_000)));
    }
    gateway.client().send(agent(1, 0, "hr").session("s"));
    assertThat(written()).isEmpty();
    assertThat(gateway.client().json(SESSIONS + "/s/turns").get("data")).hasSize(1);
    gateway.client().awaitExported("sessions", 71);
  }

  @ParameterizedTest
  @CsvSource({"hr, 0", "shop, 3"})
  void pausedTurn_waitsForItsAgent_alsoAcrossARestart(String name, int leaving) throws IOException {
    start(NOT_HR);
    gateway.client().send(chat(2, 1), agent(3, 1, "helper"));
    assertThat(written()).isEmpty();
    gateway.pass(Duration.ofHours(5));
    restart();
    gateway.client().send(agent(1, 0, name).session("s"));
    assertThat(written())
        .hasSize(leaving)
        .allMatch(
            span -> "s".equals(span.get("session.id")) && name.equals(span.get("root_agent.id")));
  }

  @Test
  void stalledTurn_goesWhereItAlreadyMatches_withoutStandIns() throws IOException {
    start("when: 'turn.project == \"default\"'");
    gateway.client().send(chat(2, 1), agent(3, 1, "helper"));
    assertThat(written())
        .hasSize(2)
        .allSatisfy(
            span ->
                assertThat(span.attributes())
                    .containsKey("turngate.span.type")
                    .doesNotContainKeys(
                        "turngate.session.id",
                        "gen_ai.conversation.id",
                        "turngate.root_agent.id",
                        "turngate.agent.type"));
    assertThat(gateway.client().all(SESSIONS)).hasSize(1);
  }

  @Test
  void callerInAnotherProcess_withdrawsTheVerdict_andIsAwaitedFromThenOn() throws IOException {
    start(NOT_HR);
    gateway.client().send(agent(3, 2, "helper").remote().service("remote"));
    passGrace();
    gateway.client().send(tool(2, 1, "ask"), agent(1, 0, "hr").failed("no"));
    assertThat(written()).extracting(Seen::id).containsExactly(3L);
    assertThat(samples("turns_total")).containsExactly("{agent=hr,outcome=failed} 1.0");

    restart();
    gateway.client().send(agent(3, 2, "helper").remote().service("remote").trace(2));
    assertThat(written()).hasSize(1);
    gateway.client().send(tool(2, 1, "ask").trace(2), agent(1, 0, "hr").trace(2));
    assertThat(written()).hasSize(1);
    assertThat(samples("turns_total")).containsExactly("{agent=hr,outcome=completed} 1.0");
  }

  @Test
  void agentWhoseCallersDoNotReport_isCountedAfterTheIdleTimeout_andLaterOnesAtOnce()
      throws IOException {
    start(NOT_HR);
    gateway.client().send(agent(3, 2, "shop").remote());
    passGrace();
    gateway.client().awaitExported("file", 1);
    assertThat(samples("turns_total")).isEmpty();
    gateway.pass(Duration.ofMinutes(10));
    Client.eventually(
        () ->
            assertThat(samples("turns_total"))
                .containsExactly("{agent=shop,outcome=completed} 1.0"));
    gateway.client().send(agent(3, 2, "shop").remote().trace(2));
    passGrace();
    assertThat(samples("turns_total")).containsExactly("{agent=shop,outcome=completed} 2.0");
  }

  @Test
  void sampleBySession_keepsWholeSessions_whenTurnsPause() throws IOException {
    start("sample: {percent: 10, by: session}");
    List<Long> traces = LongStream.rangeClosed(1, 600).boxed().toList();
    gateway.client().send(traces.stream().map(trace -> chat(2, 1).trace(trace)).toList());
    assertThat(written()).isEmpty();
    gateway
        .client()
        .send(
            traces.stream()
                .map(trace -> agent(1, 0, "a").session("s" + trace % 200).trace(trace))
                .toList());
    assertThat(
            written().stream()
                .collect(Collectors.groupingBy(span -> span.get("session.id")))
                .values())
        .hasSizeBetween(12, 28)
        .allMatch(spans -> spans.size() == 6);
  }

  @Test
  void pauseBeyondTheLateWindow_countsTheTurnAndItsTokensOnce() throws IOException {
    start("when: 'true'");
    gateway.play(chat(2, 1).usage(100, 50).during(0, 1));
    assertThat(samples("turns_stalled_total")).containsExactly("{} 1.0");
    assertThat(samples("turns_total")).isEmpty();
    gateway.pass(Duration.ofHours(3));
    gateway.client().send(agent(1, 0, "a").usage(100, 50).during(0, 11_000));
    assertThat(written())
        .extracting(span -> span.attributes().get("gen_ai.usage.input_tokens"))
        .containsExactly(100L, null);
    assertThat(samples("turns_total")).containsExactly("{agent=a,outcome=completed} 1.0");
    assertThat(samples("turn_duration_seconds_sum")).containsExactly("{agent=a} 11000.0");
    assertThat(samples("tokens_total"))
        .allMatch(line -> line.contains("agent=_unknown"))
        .map(line -> line.substring(line.indexOf("type=")))
        .containsExactlyInAnyOrder("type=input} 100.0", "type=output} 50.0");
  }

  @Test
  void routeThatMatchesAgain_getsWhatItMissed_andNothingTwice() throws IOException {
    start("when: 'turn.error_count != 1'");
    gateway.play(agent(1, 0, "a"));
    gateway.client().send(tool(2, 1, "t").failed("no"));
    assertThat(written()).extracting(Seen::id).containsExactly(1L);
    gateway.client().send(tool(3, 1, "t").failed("no"));
    assertThat(written()).extracting(Seen::id).containsExactly(1L, 2L, 3L);
  }

  @Test
  void newHistory_comparesEachCallWithItsOwnAgentsPrevious_inAnyOrder() throws IOException {
    start("history: new");
    String key = "gen_ai.input.messages";
    gateway.play(
        chat(5, 1).with(key, "[{\"m\":1},{\"m\":2}]"),
        chat(4, 3).with(key, "[{\"m\":1},{\"m\":2}]"),
        agent(3, 1, "helper"),
        chat(2, 1).with(key, "[{\"m\":1}]"),
        agent(1, 0, "a"));
    gateway.play(chat(6, 1).with(key, "[{\"m\":1},{\"m\":2},{\"m\":3}]"));

    Map<Long, Seen> spans = Seen.byId(written());
    assertThat(Stream.of(2L, 4L, 5L, 6L).map(id -> spans.get(id).get("history.omitted_messages")))
        .containsExactly(null, null, 1L, 2L);
  }
}
