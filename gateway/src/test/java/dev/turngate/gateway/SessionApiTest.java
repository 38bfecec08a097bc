package dev.turngate.gateway;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.EPOCH_SECONDS;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SessionApiTest {
  @TempDir Path folder;
  TestGateway gateway;
  Client client;

  @BeforeEach
  void start() throws IOException {
    gateway = new TestGateway(folder, "");
    client = gateway.client();
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  private void store(TestSpan... spans) {
    gateway.store(spans);
  }

  private static List<String> ids(JsonNode page) {
    return page.get("data").valueStream().map(row -> row.get("id").asText()).toList();
  }

  private static String turn(long trace) {
    return "turn_%032x".formatted(trace);
  }

  @Test
  void session_addsUpItsTurns_andFailsWithTheLatest() {
    store(
        agent(1, 0, "billing").trace(2).session("s").during(100, 130).failed("quota"),
        chat(2, 1).trace(2).during(100, 110).with("gen_ai.request.model", "other").usage(7, 3),
        agent(1, 0, "triage").session("s").during(10, 20),
        chat(2, 1).during(10, 12).with("gen_ai.request.model", "small").usage(100, 10));

    JsonNode session = client.json(session("s"));
    assertThat(session.get("status").asText()).isEqualTo("failed");
    assertThat(session.get("error").asText()).isEqualTo("quota");
    assertThat(session.at("/agent/id").asText()).isEqualTo("triage");
    assertThat(session.at("/agent/model").asText()).isEqualTo("small");
    assertThat(session.at("/usage/total_tokens").asLong()).isEqualTo(120);
    assertThat(session.get("created_at").asLong()).isEqualTo(EPOCH_SECONDS + 10);
    assertThat(session.get("last_active_at").asLong()).isEqualTo(EPOCH_SECONDS + 130);
    assertThat(ids(client.json(SESSIONS + "?agent_id=triage"))).containsExactly("s");
    assertThat(ids(client.json(SESSIONS + "?agent_id=billing"))).isEmpty();
    assertThat(ids(client.json(session("s") + "/turns"))).containsExactly(turn(2), turn(1));
    assertThat(client.json(session("s") + "/turns/" + turn(2)).at("/error/message").asText())
        .isEqualTo("quota");
  }

  @Test
  void incompleteTurn_isCancelled_andUnknownUsageIsNull() {
    store(chat(2, 1).session("s"));
    JsonNode turn = client.json(session("s") + "/turns/" + turn(1));
    assertThat(turn.get("status").asText()).isEqualTo("cancelled");
    assertThat(turn.at("/turngate/outcome").asText()).isEqualTo("incomplete");
    assertThat(turn.get("usage").isNull()).isTrue();
    assertThat(turn.at("/turngate/usage/input_tokens").isNull()).isTrue();
  }

  @Test
  void lateRootAndLateUsage_amendTheTurn_alsoPastTheLateWindow() {
    store(chat(2, 1));
    assertThat(ids(client.json(SESSIONS))).containsExactly("sess_%032x".formatted(1));
    gateway.pass(Duration.ofDays(1));
    store(agent(1, 0, "a").session("s"));
    store(chat(2, 1).usage(5, 6));

    assertThat(ids(client.json(SESSIONS))).containsExactly("s");
    assertThat(client.get(session("sess_%032x".formatted(1))).statusCode()).isEqualTo(404);
    var spans = Seen.byId(client.spans("s"));
    assertThat(spans.get(1L).get("usage.total_tokens")).isEqualTo(11L);
    assertThat(spans.get(2L).get("session.id")).isEqualTo("s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"asc", "desc"})
  void paging_neitherRepeatsNorSkips_whileLateSpansMoveStartTimes(String order) {
    store(
        LongStream.rangeClosed(1, 6)
            .boxed()
            .flatMap(
                i ->
                    List.of(
                        chat(2, 1).trace(i).session("s" + i).during(100 + i / 2, 200),
                        chat(2, 1).trace(10 + i).session("s1").during(110 + i / 2, 200))
                        .stream())
            .toArray(TestSpan[]::new));
    List<String> sessions = ids(client.json(SESSIONS + "?order=" + order));
    List<String> turns = ids(client.json(session("s1") + "/turns?order=" + order));
    var pagedSessions = new ArrayList<String>(List.of(""));
    var pagedTurns = new ArrayList<String>(List.of(""));
    for (long round = 0; round < 4; round++) {
      String query = "?limit=2&order=" + order + "&after=";
      pagedSessions.addAll(
          ids(client.json(SESSIONS + query + pagedSessions.get(pagedSessions.size() - 1))));
      pagedTurns.addAll(
          ids(
              client.json(
                  session("s1") + "/traces" + query + pagedTurns.get(pagedTurns.size() - 1))));
      long id = 3 + round;
      long start = 50 - round * 10;
      store(
          LongStream.of(2 + round, 6 - round, 12 + round, 16 - round)
              .mapToObj(trace -> chat(id, 1).trace(trace).during(start - trace % 10, 200))
              .toArray(TestSpan[]::new));
    }
    assertThat(pagedSessions.subList(1, pagedSessions.size())).hasSize(6).isEqualTo(sessions);
    assertThat(pagedTurns.subList(1, pagedTurns.size())).hasSize(7).isEqualTo(turns);
  }

  @Test
  void cursor_outlivesItsRowMovingAway() {
    store(
        chat(2, 1).session("s").during(1, 2),
        chat(2, 1).trace(2).session("s").during(3, 4),
        chat(2, 1).trace(3).during(0, 1));
    store(agent(1, 0, "a").session("real"), agent(1, 0, "a").trace(3).session("real"));
    assertThat(ids(client.json(session("s") + "/turns?order=asc&after=" + turn(1))))
        .containsExactly(turn(2));
    assertThat(ids(client.json(SESSIONS + "?order=asc&after=sess_%032x".formatted(3))))
        .contains("s");
  }

  @Test
  void twoTracesWithOneTurnId_areBothListed() {
    store(
        agent(1, 0, "a").session("s").with("turngate.turn.id", "t"),
        agent(1, 0, "a").trace(2).session("s").with("turngate.turn.id", "t"));
    assertThat(ids(client.json(session("s") + "/turns"))).containsExactlyInAnyOrder("t", turn(2));
  }

  @Test
  void anyText_worksAsASessionId() {
    String id = "a/b c+d?e=%41&'\"<é🙏>";
    store(agent(1, 0, "a").session(id));
    assertThat(client.spans(id))
        .singleElement()
        .satisfies(span -> assertThat(span.get("session.id")).isEqualTo(id));
  }

  @Test
  void chainTenThousandDeep_isReadBackWhole() {
    store(
        LongStream.rangeClosed(1, 10_000)
            .mapToObj(i -> agent(i, i - 1, "a" + i).session("s"))
            .toArray(TestSpan[]::new));
    assertThat(client.spans("s"))
        .hasSize(10_000)
        .allMatch(span -> "a1".equals(span.get("root_agent.id")));
  }

  @Test
  void traceWithTooManySpansForOneTurn_continuesInAnother() {
    for (long from = 1; from < 330_000; from += 110_000) {
      store(
          LongStream.range(from, from + 110_000)
              .mapToObj(i -> chat(i, 0).usage(1, 1).session("s"))
              .toArray(TestSpan[]::new));
    }
    store(chat(1, 0).usage(1, 1).session("s")); // A repeat, of a span in the first.
    JsonNode session = client.json(session("s"));
    assertThat(session.at("/turngate/turns").asLong()).isEqualTo(2);
    assertThat(session.at("/usage/total_tokens").asLong()).isEqualTo(660_000);
  }

  @Test
  void tracePage_endsEarlyPast16MiB_andAlwaysHasItsFirstTrace() {
    for (long trace = 1; trace <= 3; trace++) {
      store(agent(1, 0, "a").trace(trace).session("s").with("prompt", "\"".repeat(3 << 20)));
    }
    store(agent(1, 0, "a").trace(4).session("s").with("prompt", "x".repeat(16 << 20)));

    var first = client.get(session("s") + "/traces?order=asc");
    assertThat(ids(Client.json(first))).containsExactly(turn(1), turn(2), turn(3));
    assertThat(Client.json(first).get("has_more").asBoolean()).isTrue();
    JsonNode last = client.json(session("s") + "/traces?order=asc&after=" + turn(3));
    assertThat(ids(last)).containsExactly(turn(4));
    assertThat(last.get("has_more").asBoolean()).isFalse();
    assertThat(Seen.in(last.at("/data/0/otlp")).get(0).attributes().get("prompt"))
        .isEqualTo("x".repeat(16 << 20));
    assertThat(Seen.in(client.json(session("s") + "/otlp"))).hasSize(4);
  }

  @Test
  void metadataFilters_matchAnyTurn() {
    store(
        agent(1, 0, "a")
            .session("s1")
            .with("user.id", "ann")
            .with("traceloop.span.kind", "agent")
            .with("traceloop.association.properties.plan", "free"),
        agent(5, 0, "a")
            .trace(2)
            .session("s1")
            .with("traceloop.span.kind", "agent")
            .with("traceloop.association.properties.plan", "pro [eu]"),
        agent(2, 0, "b")
            .trace(3)
            .session("s2")
            .with("user.id", "ann")
            .with("traceloop.span.kind", "agent")
            .with("traceloop.association.properties.plan", "free"),
        agent(3, 0, "a").trace(4).session("s3").with("user.id", "bo"));
    String user = SESSIONS + "?metadata%5Buser.id%5D=ann";

    assertThat(ids(client.json(user))).containsExactly("s2", "s1");
    assertThat(ids(client.json(user + "&after=s2"))).containsExactly("s1");
    assertThat(ids(client.json(user + "&agent_id=a"))).containsExactly("s1");
    assertThat(ids(client.json(user + "&metadata%5Bplan%5D=free"))).containsExactly("s2", "s1");
    assertThat(ids(client.json(user + "&metadata%5Bplan%5D=pro+%5Beu%5D"))).containsExactly("s1");
    assertThat(ids(client.json(user + "&metadata%5Bother%5D=x"))).isEmpty();
  }

  @Test
  void subagent_addsUpItsOwnTurns() {
    store(
        agent(1, 0, "lead").session("s"),
        agent(2, 1, "scout"),
        chat(3, 2).usage(10, 1),
        agent(4, 2, "clerk").failed("lost"),
        chat(5, 4).usage(100, 1),
        agent(11, 0, "lead").trace(2).session("s"),
        agent(12, 11, "scout").trace(2),
        chat(13, 12).trace(2).usage(20, 2));
    String subagents = session("s") + "/subagents";

    assertThat(ids(client.json(subagents + "?order=asc"))).containsExactly("scout", "clerk");
    assertThat(client.json(subagents + "/scout").at("/usage/total_tokens").asInt()).isEqualTo(33);
    assertThat(client.json(subagents + "/clerk").get("parent_agent_id").asText())
        .isEqualTo("scout");
    assertThat(client.all(subagents + "/scout/turns"))
        .extracting(turn -> turn.at("/usage/total_tokens").asInt())
        .containsExactly(11, 22);
    assertThat(client.all(subagents + "/clerk/turns").get(0).at("/error/message").asText())
        .isEqualTo("lost");
    assertThat(client.get(subagents + "/lead/turns").statusCode()).isEqualTo(404);
  }

  @ParameterizedTest
  @CsvSource({
    "/nobody, 404, not_found_error",
    "/s/turns/none, 404, not_found_error",
    "/s/traces?after=none, 404, not_found_error",
    "?after=nobody, 404, not_found_error",
    "/s/other, 404, not_found_error",
    "/s/subagents/none, 404, not_found_error",
    "/none/events, 404, not_found_error",
    "/s/items?after=none, 400, invalid_request_error",
    "/s/turns?limit=101, 400, invalid_request_error",
    "?limit=many, 400, invalid_request_error",
    "?order=up, 400, invalid_request_error"
  })
  void mistakes_comeInTheErrorEnvelope(String path, int status, String type) {
    store(agent(1, 0, "a").session("s"));
    var reply = client.get(SESSIONS + path);
    assertThat(reply.statusCode()).isEqualTo(status);
    assertThat(Client.json(reply).at("/error/type").asText()).isEqualTo(type);
    assertThat(reply.headers().firstValue("x-request-id")).isPresent();
  }

  @Test
  void turnThatALateSpanRenames_isNotRepeated() {
    store(chat(2, 1).session("s"));
    store(agent(1, 0, "a").with("turngate.turn.id", "turn_z"));
    assertThat(ids(client.json(session("s") + "/turns?order=asc&after=" + turn(1)))).isEmpty();
    assertThat(ids(client.json(session("s") + "/turns"))).containsExactly("turn_z");
  }
}
