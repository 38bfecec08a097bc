package dev.turngate.gateway;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A model client's own span of a call, in another trace than the framework's span of it. */
class RepeatedCallTest {
  private static final String ID = "msg_0123456789abcdef";

  @TempDir Path folder;

  private static TestSpan[] framework() {
    return new TestSpan[] {
      agent(1, 0, "clerk").session("s").scope("langchain"),
      chat(2, 1).usage(100, 10).with("gen_ai.response.id", ID).scope("langchain")
    };
  }

  private static TestSpan client(String scope) {
    return chat(3, 0).trace(2).usage(100, 10).with("gen_ai.response.id", ID).scope(scope);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void store_keepsOneCall_whicheverComesFirstAndAcrossARestart(boolean clientFirst)
      throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(clientFirst ? new TestSpan[] {client("openai")} : framework());
      gateway.close();
      gateway.start();
      gateway.store(clientFirst ? framework() : new TestSpan[] {client("openai")});
      assertThat(gateway.client().all(Client.SESSIONS))
          .singleElement()
          .satisfies(session -> assertThat(session.get("id").asText()).isEqualTo("s"));
    }
  }

  @Test
  void store_keepsALaterCallWithTheSameId() throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(framework());
      gateway.store(client("openai").during(1003, 1004));
      assertThat(gateway.client().all(Client.SESSIONS)).hasSize(2);
    }
  }

  @Test
  void reportWithTheTokens_stays() throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(
          client("com.anthropic.sdk.python"),
          framework()[0],
          chat(2, 1).with("gen_ai.response.id", ID).scope("langchain"));
      assertThat(
              gateway.client().all(Client.SESSIONS).stream()
                  .mapToLong(session -> session.at("/usage/total_tokens").asLong())
                  .sum())
          .isEqualTo(110);
    }
  }

  @Test
  void store_keepsATurnWhoseOwnSpanNamesItsSession() throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(
          span(1, 0, "POST /ask").session("own"),
          chat(4, 1).usage(100, 10).with("gen_ai.response.id", ID),
          client("proxy"));
      assertThat(
              gateway.client().all(Client.SESSIONS).stream()
                  .map(session -> session.get("id").asText()))
          .containsExactly("own");
    }
  }

  @Test
  void providerAndMetrics_countItOnce_whileTheAgentStillRuns() throws IOException {
    try (var gateway =
        new TestGateway(
            folder, "exporters: {file: {path: '${env:DIR}/out.jsonl', normalize: true}}")) {
      gateway.client().send(client("com.anthropic.sdk.python"), framework()[1]);
      gateway.pass(Duration.ofSeconds(10));
      gateway.client().awaitExported("file", 1);
      gateway.client().send(framework()[0]);
      gateway.drain();

      List<Seen> spans = Seen.in(folder.resolve("out.jsonl"));
      assertThat(spans.stream().map(span -> span.attributes().get("gen_ai.usage.input_tokens")))
          .containsExactlyInAnyOrder(100L, null, null);
      assertThat(
              new String(gateway.client().get("/metrics").body(), UTF_8)
                  .lines()
                  .filter(
                      line ->
                          line.startsWith("turngate_")
                              && line.contains("tokens_total")
                              && line.contains("\"input\""))
                  .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                  .sum())
          .isEqualTo(100);
    }
  }
}
