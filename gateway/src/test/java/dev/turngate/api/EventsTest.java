package dev.turngate.api;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.tool;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.core.ObjectMappers;
import com.openai.models.beta.agents.AgentSessionEvent;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class EventsTest {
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

  private void preview(TestSpan... spans) {
    client.send(spans);
    gateway.pass(Duration.ofSeconds(1));
  }

  private void awaitSpans(int count) {
    eventually(
        () ->
            assertThat(Client.json(client.get(session("s"))).at("/turngate/spans").asInt())
                .isEqualTo(count));
  }

  /** Reads up to an event of this type, and returns what each was about. */
  private static List<String> until(String type, Iterator<AgentSessionEvent> events) {
    var seen = new ArrayList<String>();
    while (seen.isEmpty() || !seen.get(seen.size() - 1).startsWith(type)) {
      JsonNode event = ObjectMappers.jsonMapper().valueToTree(events.next());
      seen.add(
          (event.get("type").asText().replace("agent.session.", "")
                  + " "
                  + event.at("/item/type").asText())
              .strip());
    }
    return seen;
  }

  @Test
  void openTurn_isInProgress_andNotAmongTheTraces() {
    preview(chat(2, 1).session("s").usage(5, 5));
    awaitSpans(1);
    preview(tool(3, 1, "look"));
    awaitSpans(2);

    assertThat(client.json(session("s")).get("status").asText()).isEqualTo("in_progress");
    JsonNode turn = client.all(session("s") + "/turns").get(0);
    assertThat(turn.get("status").asText()).isEqualTo("in_progress");
    assertThat(turn.get("completed_at").isNull()).isTrue();
    assertThat(client.spans("s")).isEmpty();

    gateway.store(agent(1, 0, "a"));
    assertThat(client.json(session("s")).get("status").asText()).isEqualTo("idle");
    assertThat(client.json(session("s")).at("/usage/total_tokens").asInt()).isEqualTo(10);
    assertThat(client.spans("s")).hasSize(3);
  }

  @Test
  void lateSpan_doesNotReopenItsTurn() {
    gateway.store(agent(1, 0, "a").session("s"));
    gateway.pass(Duration.ofDays(1));
    preview(chat(2, 1), chat(2, 1).trace(2).session("other"));
    eventually(() -> assertThat(client.get(session("other")).statusCode()).isEqualTo(200));

    assertThat(client.spans("s")).hasSize(1);
  }

  @Test
  @Timeout(60)
  void sdk_hearsOfEachStep_whileTheTurnIsOpen() {
    gateway.store(agent(1, 0, "lead").trace(9).during(-20, -10).session("s"));
    OpenAIClient openAi =
        OpenAIOkHttpClient.builder()
            .baseUrl(client.url() + "/v1")
            .apiKey("any")
            .responseValidation(true)
            .build();
    try (var stream = openAi.beta().agents().sessions().events().streamStreaming("s")) {
      Iterator<AgentSessionEvent> events = stream.stream().iterator();

      preview(chat(2, 1).session("s").said("Hello", "Looking"));
      assertThat(until("turn.item.done", events))
          .containsExactly(
              "turn.created",
              "turn.item.added message",
              "in_progress",
              "turn.in_progress",
              "turn.item.added message",
              "turn.item.done message");
      preview(tool(3, 1, "look"));
      assertThat(until("turn.item.added function_call_output", events))
          .containsExactly(
              "turn.item.added function_call",
              "turn.item.done function_call",
              "turn.item.added function_call_output");
      preview(chat(5, 4).during(5, 6), agent(4, 1, "scout"));
      assertThat(until("turn.item.done", events))
          .containsExactly("turn.item.added reasoning", "turn.item.done reasoning");
      preview(agent(1, 0, "lead").failed("quota"));
      assertThat(until("subagent.closed", events))
          .containsExactly(
              "turn.item.added create_subagent_call",
              "turn.item.done create_subagent_call",
              "subagent.created",
              "turn.completed",
              "subagent.closed");
      gateway.settle();
      assertThat(until("failed", events)).containsExactly("turn.failed", "failed");

      assertThat(openAi.beta().agents().sessions().delete("s").deleted()).isTrue();
      assertThat(until("error", events)).containsExactly("error");
      assertThat(events.hasNext()).isFalse();
    } finally {
      openAi.close();
    }
  }

  @Test
  @Timeout(120)
  void readerThatFallsBehind_isToldSo_andHoldsNothingUp() throws IOException {
    gateway.store(agent(1, 0, "a").session("s"));
    try (var socket = new Socket()) {
      socket.setReceiveBufferSize(4096);
      socket.connect(new InetSocketAddress(client.url().getHost(), client.url().getPort()));
      socket
          .getOutputStream()
          .write(
              ("GET " + session("s") + "/events HTTP/1.1\r\nConnection: close\r\n\r\n")
                  .getBytes(US_ASCII));
      assertThat(socket.getInputStream().read()).isEqualTo('H');
      for (int trace = 2; trace < 9; trace++) {
        long id = trace;
        gateway.store(
            LongStream.rangeClosed(1, 12_000)
                .mapToObj(i -> tool(i, 0, "t").trace(id).session("s"))
                .toArray(TestSpan[]::new));
      }

      String rest = new String(socket.getInputStream().readAllBytes(), UTF_8);
      assertThat(rest.substring(rest.lastIndexOf("event: ")))
          .startsWith("event: error")
          .contains("too far behind");
    }
  }
}
