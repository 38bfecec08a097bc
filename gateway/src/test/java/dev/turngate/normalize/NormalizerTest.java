package dev.turngate.normalize;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.config.ConfigFile;
import dev.turngate.content.StandardParts;
import dev.turngate.content.Trees;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a provider gets by default. scripts/providers checks the same against real ones. */
class NormalizerTest {
  @TempDir Path folder;
  dev.turngate.testing.Provider destination;
  TestGateway gateway;

  private void start(String settings) throws IOException {
    destination = new dev.turngate.testing.Provider();
    gateway =
        new TestGateway(
            folder,
            "exporters: {sessions: {}, otlp_http: {endpoint: '%s', %s}}\nprices: {priced: {input: 1, output: 2}}"
                .formatted(destination.url(), settings));
  }

  @AfterEach
  void stop() {
    if (gateway != null) {
      gateway.close();
      destination.close();
    }
  }

  private Map<Long, Seen> delivered(TestSpan... spans) {
    gateway.client().send(spans);
    gateway.drain();
    return Seen.byId(destination.spans());
  }

  private static long sum(List<Seen> spans, String key) {
    return spans.stream().mapToLong(span -> (Long) span.attributes().getOrDefault(key, 0L)).sum();
  }

  private void replayAll() throws IOException {
    for (Path recording : Client.recordings()) {
      gateway.client().replay(recording);
    }
    gateway.drain();
  }

  /**
   * Returns what the API says of each turn, without the count of spans, since a total may get one
   * of its own.
   */
  private static Map<String, Object> turns(Client client) {
    Map<String, Object> turns = new TreeMap<>();
    for (JsonNode session : client.all(SESSIONS)) {
      for (JsonNode turn : client.all(session(session.get("id").asText()) + "/turns")) {
        ObjectNode figures = turn.get("turngate").deepCopy();
        // This repeats the session, and is read from more spans once their kinds are corrected.
        figures.withObjectProperty("metadata").remove("thread_id");
        turns.put(
            session.get("id").asText() + " " + turn.get("id").asText(),
            figures.put("agent", turn.path("agent_id").asText()).without("spans").toString());
      }
    }
    return turns;
  }

  @Test
  void recordings_sumRightInTheStandardKeys_andASecondGatewayFindsTheSameTurns(@TempDir Path other)
      throws IOException {
    start("");
    replayAll();

    Map<String, List<Seen>> byTurn =
        destination.spans().stream()
            .collect(
                Collectors.groupingBy(
                    span ->
                        HexFormat.of().formatHex(span.span().getTraceId().toByteArray())
                            + " "
                            + span.attributes().get("gen_ai.conversation.id")));
    for (JsonNode session : gateway.client().all(SESSIONS)) {
      for (JsonNode turn : gateway.client().all(session(session.get("id").asText()) + "/turns")) {
        JsonNode figures = turn.get("turngate");
        String trace = figures.get("trace_id").asText();
        List<Seen> spans =
            byTurn.getOrDefault(
                trace + " " + session.get("id").asText(), byTurn.get(trace + " null"));
        List<Seen> calls =
            spans.stream()
                .filter(
                    span ->
                        List.of("chat", "generate_content", "text_completion")
                            .contains(
                                String.valueOf(span.attributes().get("gen_ai.operation.name"))))
                .toList();
        assertThat(sum(calls, "gen_ai.usage.input_tokens"))
            .as(trace)
            .isEqualTo(figures.at("/usage/input_tokens").asLong());
        assertThat(sum(calls, "gen_ai.usage.output_tokens"))
            .as(trace)
            .isEqualTo(figures.at("/usage/output_tokens").asLong());
        assertThat(calls).as(trace).hasSize(figures.get("generations").asInt());
      }
    }
    try (var second = new TestGateway(other, "")) {
      destination.accepted.forEach(
          call -> second.client().post("/v1/traces", Client.PROTO, call.body().copy()));
      second.settle();
      Map<String, Object> again = turns(second.client());
      assertSoftly(
          softly ->
              turns(gateway.client())
                  .forEach(
                      (id, turn) -> softly.assertThat(again.remove(id)).as(id).isEqualTo(turn)));
      assertThat(again).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"datadog", "honeycomb"})
  void providerThatReadsOnlyGenAi_getsValidMessages_inPlaceOfTheFlattenedOnes(String provider)
      throws IOException {
    start("provider: " + provider);
    replayAll();

    List<Map<String, Object>> calls =
        destination.spans().stream()
            .filter(span -> "generation".equals(span.get("span.type")))
            .map(Seen::attributes)
            .toList();
    assertThat(calls).noneMatch(call -> call.containsKey("llm.input_messages.0.message.role"));
    assertThat(
            calls.stream()
                .map(call -> call.get("gen_ai.output.messages"))
                .filter(Objects::nonNull)
                .flatMap(json -> Trees.parsed(TextNode.valueOf((String) json)).valueStream()))
        .hasSizeGreaterThan(200)
        .allMatch(
            message ->
                message.path("role").isTextual()
                    && message.path("finish_reason").isTextual()
                    && message.path("parts").valueStream().allMatch(part -> part.has("type")));
  }

  @Test
  void spanThatIsRight_onlyGainsAttributes() throws IOException {
    start("");
    TestSpan call =
        chat(2, 1)
            .usage(1000, 500)
            .with("gen_ai.request.model", "priced")
            .with("llm.input_messages.0.message.content", "hi")
            .with("gen_ai.usage.cost", 0.5);
    Map<Long, Seen> spans = delivered(call, agent(1, 0, "a").session("s").with("user.id", "ann"));

    assertThat(spans.get(2L).span().getAttributesList())
        .startsWith(call.proto().getAttributesList().toArray(KeyValue[]::new));
    assertThat(spans.get(2L).attributes())
        .doesNotContainKey("gen_ai.input.messages")
        .containsAllEntriesOf(
            Map.of(
                "session.id",
                "s",
                "gen_ai.conversation.id",
                "s",
                "user.id",
                "ann",
                "turngate.project",
                "default",
                "turngate.cost",
                0.002));
  }

  @Test
  void wrapper_losesItsKindUsageAndCost_toTheCallInside() throws IOException {
    start("");
    Map<Long, Seen> spans =
        delivered(
            span(1, 0, "wrapper")
                .with("openinference.span.kind", "LLM")
                .with("llm.token_count.prompt", 10)
                .with("llm.token_count.completion", 1)
                .with("llm.cost.total", 0.25)
                .with("input.value", "hello")
                .session("s"),
            chat(2, 1)
                .usage(10, 1)
                .with("gen_ai.usage.reasoning_tokens", 1)
                .with("gen_ai.usage.audio.input_tokens", 4)
                .session("made-up"),
            span(3, 1, "embed")
                .with("llm.request.type", "embedding")
                .with("gen_ai.usage.input_tokens", 7));

    assertThat(spans.get(1L).attributes())
        .doesNotContainKeys("llm.token_count.prompt", "llm.cost.total")
        .containsAllEntriesOf(
            Map.of(
                "openinference.span.kind",
                "CHAIN",
                "turngate.sent.openinference.span.kind",
                "LLM",
                "turngate.sent.llm.token_count.prompt",
                10L));
    assertThat(spans.get(2L).attributes())
        .doesNotContainKey("gen_ai.usage.reasoning_tokens")
        .containsAllEntriesOf(
            Map.of(
                "gen_ai.usage.cost",
                0.25,
                "gen_ai.usage.reasoning.output_tokens",
                1L,
                "gen_ai.usage.audio.input_tokens",
                4L,
                "gen_ai.usage.total_tokens",
                11L,
                "gen_ai.conversation.id",
                "s",
                "turngate.sent.gen_ai.conversation.id",
                "made-up",
                "gen_ai.input.messages",
                "[{\"role\":\"user\",\"parts\":[{\"type\":\"text\",\"content\":\"hello\"}]}]"));
    assertThat(spans.get(3L).attributes())
        .containsAllEntriesOf(
            Map.of("gen_ai.operation.name", "embeddings", "gen_ai.usage.input_tokens", 7L));
  }

  @Test
  void agentsTotal_isCarriedByItsLastCall() throws IOException {
    start("");
    Map<Long, Seen> spans = delivered(chat(2, 1), chat(3, 1), agent(1, 0, "a").usage(10, 1));

    assertThat(
            Stream.of(1L, 2L, 3L)
                .map(id -> spans.get(id).attributes().get("gen_ai.usage.input_tokens")))
        .containsExactly(null, null, 10L);
    assertThat(spans.get(3L).attributes())
        .containsAllEntriesOf(
            Map.of(
                "turngate.usage.covers_span_id",
                "0000000000000001",
                "turngate.usage.covers_calls",
                2L));
  }

  @Test
  void totalWhoseCallsHaveLeft_getsASpanOfItsOwn() throws IOException {
    start("");
    delivered(chat(2, 1));
    delivered(agent(1, 0, "a").usage(10, 1));

    assertThat(destination.spans())
        .filteredOn(span -> span.attributes().containsKey("gen_ai.usage.input_tokens"))
        .singleElement()
        .satisfies(
            span -> {
              assertThat(span.span().getParentSpanId()).isEqualTo(TestSpan.id(1));
              assertThat(span.attributes())
                  .containsAllEntriesOf(
                      Map.of("gen_ai.operation.name", "chat", "gen_ai.usage.input_tokens", 10L));
            });
  }

  @Test
  void lateCall_isNotCountedBesideTheTotalThatWentBefore() throws IOException {
    start("");
    delivered(agent(1, 0, "a").usage(10, 1));
    delivered(chat(2, 1).usage(10, 1));

    assertThat(sum(destination.spans(), "gen_ai.usage.input_tokens")).isEqualTo(10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {"type":"image_url","image_url":{"url":"data:image/png;base64,QUJD"}}            | {"type":"blob","content":"QUJD","modality":"image","mime_type":"image/png"}
      {"type":"image","source":{"type":"base64","media_type":"image/gif","data":"QUJD"}} | {"type":"blob","content":"QUJD","modality":"image","mime_type":"image/gif"}
      {"inlineData":{"mimeType":"audio/wav","data":"QUJD"}}                            | {"type":"blob","content":"QUJD","modality":"audio","mime_type":"audio/wav"}
      {"type":"input_image","image_url":"https://example.com/a.png"}                   | {"type":"uri","uri":"https://example.com/a.png","modality":"image","mime_type":null}
      {"type":"file","file":{"file_id":"f1"}}                                          | {"type":"file","file_id":"f1","modality":"document","mime_type":null}
      {"type":"server_tool_use","id":"s1","name":"web_search"}                         | {"type":"server_tool_call","id":"s1","name":"web_search","server_tool_call":{"type":"server_tool_use","id":"s1","name":"web_search"}}
      """)
  void parts_takeTheirStandardTypes(String sent, String standard) {
    assertThat(StandardParts.of(Trees.parsed(TextNode.valueOf(sent)))).hasToString(standard);
  }

  @Test
  void topSpan_getsWhatOnlyItsProviderReads() throws Exception {
    start("provider: phoenix");
    Function<Long, Map<String, Object>> top =
        trace -> {
          destination.accepted.clear();
          return delivered(
                  chat(3, 2).trace(trace).said("Why?", "Because."),
                  agent(2, 1, "a").trace(trace).session("s"),
                  span(1, 0, "request").trace(trace))
              .get(1L)
              .attributes();
        };
    assertThat(top.apply(1L))
        .containsAllEntriesOf(Map.of("input.value", "Why?", "output.value", "Because."));

    gateway.reload(
        "exporters: {otlp_http: {endpoint: '%s', provider: langsmith}}"
            .formatted(destination.url()));
    assertThat(top.apply(2L))
        .containsAllEntriesOf(Map.of("langsmith.metadata.thread_id", "s", "input.value", "Why?"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"content: keep|true", "redact: {patterns: [damaged]}|false", "content: drop|false"})
  void messagesInLogs_joinTheirSpan_underTheRoutesPrivacy(String privacy, boolean shows)
      throws Exception {
    start("");
    gateway.reload(
        "exporters: {otlp_http: {endpoint: '%s', provider: phoenix}}\nroutes: [{%s, to: [otlp_http]}]"
            .formatted(destination.url(), privacy));
    gateway.client().replay(Path.of("recordings/py-openai-otel-logs"));
    gateway.drain();

    assertThat(destination.spans()).isNotEmpty();
    assertThat(
            destination.spans().stream()
                .anyMatch(span -> span.span().toString().contains("damaged")))
        .isEqualTo(shows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "provider: phoenix, encoding: json|phoenix does not read JSON",
        "provider: langfuse, compression: zstd|langfuse does not read zstd",
        "provider: mlflow, normalize: false|has no effect",
        "provider: fenix|langfuse, phoenix"
      })
  void settingsThatCannotWork_areRefused(String settings, String message) {
    assertThatThrownBy(
            () ->
                ConfigFile.parse(
                    "exporters: {otlp_http: {endpoint: 'http://127.0.0.1:1', %s}}"
                        .formatted(settings),
                    Map.of()))
        .hasMessageContaining(message);
  }
}
