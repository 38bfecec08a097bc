package dev.turngate.gateway;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Traces whose root agents name different sessions. */
class SharedTraceTest {
  @TempDir Path folder;
  TestGateway gateway;

  private void start(String route) throws IOException {
    gateway =
        new TestGateway(
            folder,
            "exporters: {sessions: {}, file: {path: '${env:DIR}/out.jsonl'}}\nroutes: [{%s, to: [file, sessions]}]"
                .formatted(route));
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  /** An agent with this id, and its model call with the next id and as many input tokens. */
  private static List<TestSpan> conversation(long id, long parent, String session) {
    return List.of(
        chat(id + 1, id).usage(id, 0).said("question of " + session, "answer"),
        agent(id, parent, "agent_" + session).session(session));
  }

  private void store(List<TestSpan> spans) {
    gateway.client().send(spans);
    gateway.drain();
  }

  /** Returns each session's id, outcome, tokens and spans. */
  private List<String> sessions() {
    Client client = gateway.client();
    return client.all(Client.SESSIONS).stream()
        .map(session -> session.get("id").asText())
        .sorted()
        .map(
            id -> {
              JsonNode turn =
                  Iterables.getOnlyElement(client.all(Client.session(id) + "/turns"))
                      .get("turngate");
              return "%s %s %s %s"
                  .formatted(
                      id,
                      turn.get("outcome").asText(),
                      turn.at("/usage/total_tokens"),
                      client.spans(id).stream().map(Seen::id).sorted().toList());
            })
        .toList();
  }

  private double turnsCounted(String agent) {
    return gateway
        .client()
        .metric(
            "agent_turns_total{agent=\"%s\",outcome=\"completed\",project=\"default\"}"
                .formatted(agent));
  }

  @Test
  void recordedBatchJob_makesThreeSessions() throws IOException {
    start("when: 'true'");
    gateway.client().replay(Path.of("recordings/langgraph-batch"));
    gateway.drain();

    assertThat(sessions())
        .map(session -> session.substring(0, session.indexOf(" [")))
        .containsExactly(
            "sess_langgraph_batch_a completed 7824",
            "sess_langgraph_batch_b completed 8068",
            "sess_langgraph_batch_c completed 7480");
  }

  @Test
  void eachTurn_isRoutedByItself() throws IOException {
    start("when: 'turn.agent != \"agent_hr\"'");
    gateway.client().send(conversation(10, 1, "shop"));
    gateway.client().send(conversation(20, 1, "hr"));
    store(List.of(span(1, 0, "batch")));

    assertThat(Seen.in(folder.resolve("out.jsonl")))
        .extracting(Seen::id)
        .containsExactlyInAnyOrder(10L, 11L);
    assertThat(sessions()).containsExactly("shop completed 10 [10, 11]");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
  void anyOrder_withPausesAndRestarts_givesTheSameTurns(int seed) throws IOException {
    start("when: 'true'");
    var spans =
        new ArrayList<>(List.of(span(1, 0, "batch"), span(2, 1, "item"), span(3, 2, "query")));
    spans.addAll(conversation(10, 1, "a"));
    spans.addAll(conversation(20, 1, "b"));
    spans.addAll(conversation(30, 2, "c"));
    var random = new Random(seed);
    Collections.shuffle(spans, random);
    for (List<TestSpan> request : Lists.partition(spans, 2 + seed % 3)) {
      gateway.client().send(request);
      gateway.pass(Duration.ofSeconds(1));
      if (random.nextBoolean()) {
        gateway.drain();
      }
      if (random.nextInt(5) == 0) {
        gateway.close();
        gateway.start();
      }
    }
    gateway.drain();

    assertThat(sessions())
        .containsExactly(
            "a completed 10 [10, 11]", "b completed 20 [20, 21]", "c completed 30 [2, 3, 30, 31]");
    assertThat(Seen.in(folder.resolve("out.jsonl")))
        .extracting(Seen::id)
        .containsExactlyInAnyOrder(1L, 2L, 3L, 10L, 11L, 20L, 21L, 30L, 31L);
  }

  @Test
  void pausedBatchJob_countsEachTurnOnce() throws IOException {
    start("when: 'true'");
    store(conversation(10, 1, "a"));
    store(conversation(20, 1, "b"));
    store(List.of(span(1, 0, "batch")));
    store(List.of(tool(12, 10, "late")));

    assertThat(List.of(turnsCounted("agent_a"), turnsCounted("agent_b"))).containsOnly(1.0);
  }

  @Test
  void sessionAboveTheRoots_keepsThemTogether() throws IOException {
    start("when: 'true'");
    store(conversation(10, 1, "made-up-1"));
    store(conversation(20, 1, "made-up-2"));
    store(List.of(span(1, 0, "request").with("session.id", "real")));

    assertThat(sessions()).containsExactly("real completed 30 [1, 10, 11, 20, 21]");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void inheritedParent_givesEachConversationItsTurn_whichIsDeletedAlone(int hoursBetween)
      throws IOException {
    start("when: 'true'");
    for (int id : List.of(10, 20, 30)) {
      List<TestSpan> spans = conversation(id, 1, "s" + id);
      spans.get(1).remote();
      store(spans);
      gateway.pass(Duration.ofHours(hoursBetween));
      if (id == 20) {
        assertThat(gateway.client().call("DELETE", Client.session("s10")).statusCode())
            .isEqualTo(200);
      }
    }
    store(List.of(agent(10, 1, "agent_s10").session("s10").remote().with("again", "yes")));

    assertThat(sessions())
        .containsExactly("s20 completed 20 [20, 21]", "s30 completed 30 [30, 31]");
    assertThat(Seen.in(folder.resolve("out.jsonl"))).allMatch(span -> span.get("late") == null);
  }
}
