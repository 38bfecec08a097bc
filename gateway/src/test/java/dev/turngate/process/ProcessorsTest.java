package dev.turngate.process;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static dev.turngate.testing.TestSpan.span;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Collections2;
import com.google.common.hash.Hashing;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Execution(ExecutionMode.CONCURRENT)
class ProcessorsTest {
  private static final String DROP_NOISE =
      "processors: {filter/noise: {drop: 'span.name == \"noise\"'}}\n";
  private static final String EXPORTERS =
      "exporters: {sessions: {}, file: {path: '${env:DIR}/out.jsonl'}}\n";
  private static final Duration GRACE = Duration.ofSeconds(7);

  @TempDir Path folder;
  TestGateway gateway;

  private Client start(String processors) throws IOException {
    gateway = new TestGateway(folder, processors + "\n" + EXPORTERS);
    return gateway.client();
  }

  @AfterEach
  void stop() {
    Optional.ofNullable(gateway).ifPresent(TestGateway::close);
  }

  private Map<Long, Seen> exported() throws IOException {
    return Seen.byId(Seen.in(folder.resolve("out.jsonl")));
  }

  /** Waits for the turns to close as whole ones, long before their idle timeout. */
  private void closeWholeTurns() {
    var steps = new AtomicInteger();
    eventually(
        () -> {
          gateway.pass(steps.incrementAndGet() < 60 ? GRACE : Duration.ZERO);
          assertThat(gateway.client().metric("turns_open")).isZero();
        });
    gateway.drain();
  }

  private JsonNode onlyTurn() {
    List<JsonNode> turns = gateway.client().all(Client.session("s") + "/turns");
    assertThat(turns).hasSize(1);
    return turns.get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "span.attributes[\"http.route\"] == \"/healthz\" # 1",
        "span.attributes[\"http.route\"] != \"/healthz\" # 2 3",
        "span.attributes[\"http.route\"].startsWith(\"/h\") # 1",
        "\"code\" in span.attributes # 2",
        "!(\"code\" in span.attributes) # 1 3",
        "span.attributes[\"code\"] >= 500 # 2",
        "span.attributes.exists(key, key.startsWith(\"http.\")) # 1",
        "span.status == \"error\" && span.kind == \"unspecified\" # 2",
        "span.is_root || span.duration < duration(\"2s\") # 1 3",
        "scope.name == \"db\" && resource.attributes[\"service.name\"] == \"shop\" # 3",
        "project == \"default\" # 1 2 3"
      })
  void filter_dropsWhatItsConditionIsTrueOf(String condition, String dropped) {
    Processor.Pass pass = new Filter(condition).begin("default");
    var request =
        request(
            span(1, 0, "GET").with("http.route", "/healthz"),
            span(2, 1, "call").with("code", 503).failed("down"),
            span(3, 1, "query").scope("db").during(1, 2));
    assertThat(
            Requests.items(Slice.of(request.toByteArray())).stream()
                .filter(span -> pass.apply(span) == null)
                .map(span -> Long.toString(SpanId.of(span))))
        .containsExactly(dropped.split(" "));
  }

  @Test
  void actions_runInOrder_andNothingOfTheOldValuesIsWritten() throws IOException {
    Client client =
        start(
            """
            processors:
              resource:
                attributes:
                  - {key: deployment.environment, value: prod, action: upsert}
                  - {key: host.name, action: delete}
              attributes:
                actions:
                  - {key: user.email, action: hash}
                  - {key: account, action: hash}
                  - {key: kept, value: new, action: insert}
                  - {key: added, value: 5, action: insert}
                  - {key: absent, value: x, action: update}
                  - {key: changed, value: "5", action: update}
                  - {key: copy, from_attribute: user.email, action: upsert}
                  - {key: other, from_attribute: absent, action: upsert}
                  - {pattern: ^card\\., action: delete}
              filter: {drop: 'span.attributes["added"] == 5 && span.name == "chat"'}
            """);
    client.send(
        agent(1, 0, "a")
            .session("s")
            .resource("host.name", "secret-host")
            .with("user.email", "secret@example.com")
            .with("account", 123)
            .with("kept", "old")
            .with("changed", "old")
            .with("card.number", "secret-card"),
        chat(2, 1));
    gateway.drain();

    String digest = Hashing.sha256().hashString("secret@example.com", UTF_8).toString();
    assertThat(exported()).containsOnlyKeys(1L);
    assertThat(exported().get(1L).attributes())
        .containsAllEntriesOf(
            Map.of(
                "user.email", digest, "copy", digest, "kept", "old", "added", 5L, "changed", "5"))
        .containsEntry(
            "account", Hashing.sha256().hashBytes(new byte[] {123, 0, 0, 0, 0, 0, 0, 0}).toString())
        .doesNotContainKeys("absent", "other", "card.number");
    assertThat(onlyTurn().at("/turngate/metadata/deployment.environment").asText())
        .isEqualTo("prod");
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.filter(Files::isRegularFile))
          .noneSatisfy(
              file ->
                  assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                      .containsPattern("secret[@-]"));
    }
  }

  static Stream<List<Integer>> orders() {
    return Collections2.permutations(List.of(0, 1, 2, 3)).stream()
        .filter(order -> order.indexOf(1) < order.indexOf(3));
  }

  @ParameterizedTest
  @MethodSource("orders")
  void childrenOfDroppedSpans_moveUp_inWhateverOrderTheyCome(List<Integer> order)
      throws IOException {
    Client client = start(DROP_NOISE);
    List<List<TestSpan>> requests =
        List.of(
            List.of(span(1, 0, "noise")),
            List.of(agent(2, 1, "a").session("s")),
            List.of(span(3, 2, "noise"), span(4, 3, "noise")),
            List.of(chat(5, 4).usage(10, 5)));
    order.forEach(index -> client.send(requests.get(index)));
    closeWholeTurns();

    assertThat(exported()).containsOnlyKeys(2L, 5L);
    assertThat(exported().get(2L).span().getParentSpanId()).isEmpty();
    assertThat(exported().get(5L).span().getParentSpanId()).isEqualTo(TestSpan.id(2));
    assertThat(exported().get(2L).get("usage.total_tokens")).isEqualTo(15L);
    assertThat(onlyTurn().get("status").asText()).isEqualTo("completed");
    assertThat(client.metric("spans_filtered_total{processor=\"filter/noise\"}")).isEqualTo(3);
    assertThat(client.metric("spans_received_total")).isEqualTo(5);
    assertThat(client.metric("spans_assembled_total")).isEqualTo(2);
  }

  @Test
  void droppedRootThatComesAfterAPause_completesItsStalledTurn() throws IOException {
    Client client = start(DROP_NOISE);
    gateway.store(agent(2, 1, "a").session("s"), chat(3, 2).usage(10, 5));
    assertThat(client.metric("agent_turns_stalled_total{project=\"default\"}")).isEqualTo(1);

    client.send(span(1, 0, "noise"));
    closeWholeTurns();

    assertThat(onlyTurn().get("status").asText()).isEqualTo("completed");
    assertThat(
            client.metric(
                "agent_turns_total{agent=\"a\",outcome=\"completed\",project=\"default\"}"))
        .isEqualTo(1);
    assertThat(exported()).containsOnlyKeys(2L, 3L);
  }

  @Test
  void lateChildOfADroppedSpan_findsItsPlaceAfterARestart_andARepeatIsKnown() throws IOException {
    start(DROP_NOISE)
        .send(agent(1, 0, "a").session("s"), span(2, 1, "noise"), chat(3, 2).usage(1, 1));
    closeWholeTurns();
    gateway.close();
    gateway.start();

    gateway.client().send(chat(3, 2).usage(1, 1), chat(4, 2).usage(10, 5));
    closeWholeTurns();

    assertThat(exported()).containsOnlyKeys(1L, 3L, 4L);
    assertThat(exported().get(4L).span().getParentSpanId()).isEqualTo(TestSpan.id(1));
    assertThat(onlyTurn().at("/usage/total_tokens").asLong()).isEqualTo(17);
  }

  @Test
  void traceThatIsDroppedWhole_opensNoTurn_untilAReloadRemovesTheFilter() throws Exception {
    Client client = start(DROP_NOISE);
    client.send(span(1, 0, "noise"), span(2, 1, "noise"));
    gateway.pass(Duration.ZERO);
    assertThat(client.metric("turns_open")).isZero();

    gateway.reload(EXPORTERS);
    client.send(span(7, 0, "noise").trace(2));
    gateway.drain();
    assertThat(exported()).containsOnlyKeys(7L);
  }
}
