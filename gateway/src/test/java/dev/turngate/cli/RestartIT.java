package dev.turngate.cli;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stops and kills the real process in the middle of turns. */
class RestartIT {
  private static final int TURNS = 400;

  @TempDir Path folder;
  Provider provider;

  @BeforeEach
  void configure() throws IOException {
    provider = new Provider();
    Files.writeString(
        folder.resolve("c.yaml"),
        """
        receivers: {otlp: {protocols: {http: {endpoint: "127.0.0.1:0"}}}}
        turns: {grace: 100ms}
        exporters: {sessions: {}, file: {path: t.jsonl}, otlp_http: {endpoint: "%s"}}
        """
            .formatted(provider.url()));
  }

  @AfterEach
  void stop() {
    provider.close();
  }

  private Jar serve() throws IOException {
    return new Jar(folder, "serve", "--config", "c.yaml");
  }

  /** Request N starts turn N and ends the tenth before it, so ten are open at any time. */
  private static List<TestSpan> request(int n) {
    var spans = new ArrayList<TestSpan>();
    if (n <= TURNS) {
      spans.add(chat(2, 1).trace(n).usage(n, 1));
    }
    if (n > 10) {
      spans.add(agent(1, 0, "a").trace(n - 10).session("s"));
    }
    return spans;
  }

  /** Sends what is not yet acknowledged until the gateway goes away. */
  private static void sendFrom(AtomicInteger acknowledged, Client client) {
    try {
      while (acknowledged.get() < TURNS + 10) {
        byte[] body = TestSpan.request(request(acknowledged.get() + 1)).toByteArray();
        if (client.post("/v1/traces", Client.PROTO, body).statusCode() != 200) {
          return;
        }
        acknowledged.incrementAndGet();
      }
    } catch (UncheckedIOException e) {
      assertThat(acknowledged.get()).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyAcknowledgedSpan_comesOutInAWholeTurn(boolean kill) throws IOException {
    var acknowledged = new AtomicInteger();
    for (int stopAt : List.of(60, 180, 300)) {
      try (var gateway = serve()) {
        Client client = gateway.client();
        var sending =
            CompletableFuture.runAsync(
                () -> sendFrom(acknowledged, client), task -> new Thread(task).start());
        eventually(() -> assertThat(acknowledged.get()).isGreaterThanOrEqualTo(stopAt));
        if (kill) {
          gateway.kill();
        } else {
          gateway.stop();
        }
        sending.join();
      }
    }
    try (var gateway = serve()) {
      Client client = gateway.client();
      sendFrom(acknowledged, client);
      eventually(
          () ->
              assertThat(client.json(Client.session("s")).at("/turngate/spans").asInt())
                  .isEqualTo(2 * TURNS));
      assertThat(client.json(Client.session("s")).at("/usage/input_tokens").asInt())
          .isEqualTo(TURNS * (TURNS + 1) / 2);
      assertThat(client.spans("s")).hasSize(2 * TURNS);
      gateway.stop();
    }
    for (List<Seen> spans : List.of(provider.spans(), Seen.in(folder.resolve("t.jsonl")))) {
      assertThat(spans)
          .allMatch(span -> "a".equals(span.get("root_agent.id")) && span.get("late") == null);
      assertThat(kill ? spans.stream().distinct().toList() : spans)
          .hasSize(2 * TURNS)
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void secondProcessOnTheFolder_isRefused() throws IOException {
    try (var first = serve()) {
      Client client = first.client();
      try (var second = serve()) {
        assertThat(second.exitCode()).isEqualTo(1);
        assertThat(second.output()).contains("in use by another Turngate");
      }
      client.send(agent(1, 0, "a"));
    }
  }

  /** A limit on file size makes the same writes fail that a full disk would. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void writeThatFails_is503_andWhatFitsIsStillDelivered() throws IOException {
    List<String> limited = List.of("bash", "-c", "ulimit -f 8192 && exec \"$@\"", "-");
    try (var gateway = new Jar(folder, limited, "serve", "--config", "c.yaml")) {
      Client client = gateway.client();
      client.send(chat(2, 1));
      byte[] tooMuch = TestSpan.request(chat(3, 1).with("p", "x".repeat(9 << 20))).toByteArray();
      var reply = client.post("/v1/traces", Client.PROTO, tooMuch);
      assertThat(reply.statusCode()).isEqualTo(503);
      assertThat(reply.headers().firstValue("retry-after")).isPresent();
      client.send(agent(1, 0, "a"));
      client.awaitExported("otlp_http", 2);
      assertThat(provider.spans()).extracting(Seen::id).containsExactly(2L, 1L);
    }
  }
}
