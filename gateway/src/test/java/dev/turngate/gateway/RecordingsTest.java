package dev.turngate.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import dev.turngate.dialect.Dialects;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays what real SDKs sent, and compares the stored turns with each recording's labels. */
class RecordingsTest {
  private record Stored(JsonNode turn, Map<String, Seen> spans) {}

  private static final ListMultimap<String, Stored> BY_TRACE = ArrayListMultimap.create();
  private static TestGateway gateway;

  /** These SDKs put no messages on their model calls. */
  private static final Pattern WITHOUT_MESSAGES =
      Pattern.compile("spring|responses|js-openai-agents-failed|cli-(claude|codex)");

  private static final Pattern SERIALIZED = Pattern.compile("(?s)\\s*([\\[{<]|\\w+[(=]).*");

  static List<Path> recordings() throws IOException {
    return Client.recordings();
  }

  private static JsonNode labels(Path recording) throws IOException {
    return Seen.JSON.readTree(recording.resolve("case.json").toFile());
  }

  @BeforeAll
  static void replay(@TempDir Path folder) throws IOException {
    gateway = new TestGateway(folder, "");
    Client client = gateway.client();
    for (Path recording : recordings()) {
      client.replay(recording);
    }
    gateway.closeTurns();
    client.awaitStored();
    for (JsonNode session : client.all(Client.SESSIONS)) {
      String path = Client.session(session.get("id").asText());
      for (JsonNode trace : client.all(path + "/traces")) {
        JsonNode turn = client.json(path + "/turns/" + trace.get("id").asText());
        var stored = new Stored(turn, new HashMap<>());
        Seen.in(trace.get("otlp")).forEach(span -> stored.spans().put(sentId(span), span));
        BY_TRACE.put(turn.at("/turngate/trace_id").asText(), stored);
      }
    }
  }

  private static String sentId(Seen span) {
    return span.get("source.span_id") instanceof String id
        ? id
        : HexFormat.of().toHexDigits(span.id());
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void workedExample_hasItsPublishedFigures() {
    JsonNode exact = gateway.client().json(Client.session("sess_123")).get("turngate");
    assertThat(
            List.of("turns", "duration_ms", "agents", "generations", "tools").stream()
                .map(key -> exact.get(key).asInt()))
        .containsExactly(1, 97_000, 3, 11, 10);
    assertThat(exact.at("/usage/total_tokens").asLong()).isEqualTo(252_468);
    assertThat(
            gateway.client().spans("sess_123").stream().map(span -> span.get("usage.total_tokens")))
        .containsOnly(127_957L, 34_540L, 89_971L, null);
  }

  @ParameterizedTest
  @MethodSource("recordings")
  void turns_matchTheirLabels(Path recording) throws IOException {
    JsonNode labels = labels(recording);
    assertThat(turnsOf(recording)).isNotEmpty();
    labels.path("duplicate_traces").forEach(id -> assertThat(BY_TRACE.get(id.asText())).isEmpty());
    labels
        .path("sessions")
        .properties()
        .forEach(
            session ->
                assertThat(
                        gateway
                            .client()
                            .json(Client.session(session.getKey()))
                            .at("/usage/total_tokens"))
                    .isEqualTo(session.getValue()));
    if (labels.has("log_turns")) {
      assertThat(turnsOf(recording).stream().map(stored -> stored.turn().get("turngate")))
          .zipSatisfy(
              labels.get("log_turns").valueStream().toList(),
              (exact, expected) ->
                  expected
                      .properties()
                      .forEach(
                          figure ->
                              assertThat(exact.findValue(figure.getKey()))
                                  .as(figure.getKey())
                                  .isEqualTo(figure.getValue())));
    }
    for (JsonNode expected : labels.get("turns")) {
      Stored stored =
          Iterables.getOnlyElement(
              BY_TRACE.get(expected.get("trace_id").asText().replace("trace_", "")), null);
      if (Stream.of("agents", "generations", "tools")
          .allMatch(type -> expected.get(type).isEmpty())) {
        assertThat(stored).as("a trace with no agent work").isNull();
        continue;
      }
      JsonNode exact = stored.turn().get("turngate");
      if (labels.hasNonNull("session_id")) {
        assertThat(stored.turn().get("session_id")).isEqualTo(labels.get("session_id"));
      }
      assertThat(exact.get("outcome")).isEqualTo(expected.get("status"));
      assertThat(exact.get("spans")).isEqualTo(expected.get("spans"));
      assertThat(exact.at("/usage/input_tokens")).isEqualTo(expected.get("input_tokens"));
      assertThat(exact.at("/usage/output_tokens")).isEqualTo(expected.get("output_tokens"));
      Map<String, String> agentSpans = new HashMap<>();
      for (JsonNode agent : expected.get("agents")) {
        agentSpans.put(
            agent.get("span_id").asText(),
            (String) typed(agent, "agent", stored).get("agent.span_id"));
      }
      for (String type : List.of("agent", "generation", "tool")) {
        assertThat(exact.get(type + "s").asInt())
            .as(type)
            .isEqualTo(expected.get(type + "s").size());
        expected
            .get(type + "s")
            .forEach(step -> assertStep(step, type, typed(step, type, stored), agentSpans));
      }
    }
  }

  /** Of the spans that describe one call, exactly one has the type. */
  private static Seen typed(JsonNode step, String type, Stored stored) {
    var ids = new ArrayList<>(List.of(step.get("span_id").asText()));
    step.path("also").forEach(id -> ids.add(id.asText()));
    List<Seen> typed =
        ids.stream()
            .map(stored.spans()::get)
            .filter(span -> type.equals(span.get("span.type")))
            .toList();
    assertThat(typed).as("%s", step).hasSize(1);
    return typed.get(0);
  }

  private static void assertStep(
      JsonNode step, String type, Seen span, Map<String, String> agentSpans) {
    Map<String, Object> wanted = new HashMap<>();
    if (type.equals("agent")) {
      wanted.put("agent.type", step.get("type").textValue());
      wanted.put("parent_agent.span_id", agentSpans.get(step.get("parent_span_id").asText()));
      for (String key : List.of("input_tokens", "output_tokens")) {
        wanted.put("usage." + key, step.hasNonNull(key) ? step.get(key).asLong() : null);
      }
    } else {
      wanted.put("agent.span_id", agentSpans.get(step.get("agent_span_id").asText()));
    }
    if (type.equals("tool")) {
      wanted.put("mcp.server_label", step.get("server_label").textValue());
      wanted.put("status", step.get("status").textValue());
    }
    if (step.hasNonNull("name")) {
      wanted.put(type + ".name", step.get("name").textValue());
    }
    wanted.forEach(
        (key, value) -> assertThat(span.get(key)).as("%s of %s", key, step).isEqualTo(value));
  }

  private static List<Stored> turnsOf(Path recording) throws IOException {
    JsonNode labels = labels(recording);
    List<String> traces =
        labels.findValuesAsText("trace_id").stream().map(id -> id.replace("trace_", "")).toList();
    return BY_TRACE.entries().stream()
        .filter(
            entry ->
                traces.contains(entry.getKey())
                    || labels
                        .path("sessions")
                        .has(entry.getValue().turn().get("session_id").asText())
                    || entry.getValue().turn().get("session_id").equals(labels.get("session_id")))
        .map(Map.Entry::getValue)
        .sorted(
            Comparator.comparingLong(
                stored ->
                    stored.spans().values().stream()
                        .mapToLong(span -> span.span().getStartTimeUnixNano())
                        .min()
                        .orElseThrow()))
        .toList();
  }

  private static List<Seen> spansOf(Path recording) throws IOException {
    return turnsOf(recording).stream().flatMap(stored -> stored.spans().values().stream()).toList();
  }

  @ParameterizedTest
  @MethodSource("recordings")
  void questionsAndAnswers_areWordsAndNoSerializedObjects(Path recording) throws IOException {
    for (Stored stored : turnsOf(recording)) {
      for (String text : List.of("question", "answer")) {
        assertThat(stored.turn().at("/turngate/" + text).asText()).doesNotMatch(SERIALIZED);
      }
    }
    assertThat(contentOf(recording, "generation"))
        .noneMatch(call -> SERIALIZED.matcher(call.get("instructions").asText()).matches());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "autogen-openinference|Can I return order A17?|Yes, A17 can be returned.",
        "cli-claude-code-logs|Can I return order A17?|Yes, A17 can be returned.",
        "cli-gemini|Can I return order A17?|Yes, A17 can be returned.",
        "dspy-anthropic|Can I return order A17?|Yes, A17 can be returned.",
        "js-google-adk-transfer|Please refund order 4417.|Désolé, the refund failed. 返金は5日以内に処理されます 🙏",
        "py-crewai-tools|Order A-1001 arrived damaged. Can I get a refund?|The refund failed, but order A-1001 can be replaced within 30 days.",
        "py-llamaindex-openinference|Order A-1001 arrived damaged. Can I get a refund?|The refund failed, but order A-1001 can be replaced within 30 days.",
        "py-smolagents-managed|Order A-1001 arrived damaged. Can I get a refund?|The refund failed, but order A-1001 can be replaced within 30 days."
      })
  void firstTurn_hasItsQuestionAndAnswer(String recording, String question, String answer)
      throws IOException {
    JsonNode turn = turnsOf(Path.of("recordings", recording)).get(0).turn().get("turngate");
    assertThat(List.of(turn.get("question").asText(), turn.get("answer").asText()))
        .containsExactly(question, answer);
  }

  @Test
  void backgroundSubagentsNotice_isNoQuestion() throws IOException {
    assertThat(
            turnsOf(Path.of("recordings/cli-claude-code-background")).stream()
                .map(stored -> stored.turn().at("/turngate/question").textValue()))
        .containsExactly("Can I return order A17?", null, "And how long will the refund take?");
  }

  private static List<JsonNode> outline(String recording) throws IOException {
    JsonNode turn = turnsOf(Path.of("recordings", recording)).get(0).turn();
    return gateway
        .client()
        .json(
            Client.session(turn.get("session_id").asText())
                + "/turns/"
                + turn.get("id").asText()
                + "/spans")
        .get("data")
        .valueStream()
        .toList();
  }

  @Test
  void codex_hasWholeModelCallsAndASubagentOfItsOwn() throws IOException {
    List<JsonNode> steps = outline("cli-codex");
    assertThat(steps.stream().filter(step -> step.get("type").asText().equals("generation")))
        .hasSizeGreaterThan(3)
        .allMatch(call -> call.has("model") && call.get("duration_ms").asDouble() > 20);
    assertThat(
            steps.stream().filter(step -> step.has("agent_id")).map(step -> step.get("agent_id")))
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  @Test
  void retrieval_showsItsQueryAndDocuments() throws IOException {
    assertThat(
            outline("langgraph-rag").stream()
                .filter(step -> step.path("activity").asText().equals("retrieval"))
                .map(step -> step.get("preview").asText()))
        .containsExactly("refunds");
    assertThat(
            texts(contentOf(Path.of("recordings/langgraph-rag"), "other"), "output", "assistant"))
        .contains("Refunds are allowed for 30 days.");
  }

  private static List<JsonNode> contentOf(Path recording, String type) throws IOException {
    return spansOf(recording).stream()
        .filter(span -> type.equals(span.get("span.type")))
        .map(gateway.client()::content)
        .toList();
  }

  private static List<String> texts(List<JsonNode> calls, String slot, String role) {
    return calls.stream()
        .flatMap(call -> call.get(slot).valueStream())
        .filter(message -> message.get("role").asText().equals(role))
        .flatMap(message -> message.get("parts").valueStream())
        .filter(part -> part.get("type").asText().equals("text"))
        .map(part -> part.get("content").asText())
        .toList();
  }

  @ParameterizedTest
  @MethodSource("recordings")
  void conversations_areReadIntoOneShape(Path recording) throws IOException {
    List<JsonNode> calls = contentOf(recording, "generation");
    if (WITHOUT_MESSAGES.matcher(recording.toString()).find()) {
      assertThat(calls)
          .allMatch(call -> call.get("input").isEmpty() && call.get("output").isEmpty());
      return;
    }
    assertThat(texts(calls, "input", "user"))
        .anyMatch(text -> text.matches("(?is)[^{]*(order|sandbox|charged).*"));
    assertThat(calls)
        .anyMatch(call -> call.get("output").at("/0/role").asText().equals("assistant"));
    assertThat(
            calls.stream()
                .flatMap(call -> call.findParents("type").stream())
                .filter(part -> part.get("type").asText().equals("other")))
        .allMatch(part -> part.get("content").asText().startsWith("{\"type\":\"image\""));
    assertThat(texts(calls, "output", "assistant")).noneMatch(SERIALIZED.asMatchPredicate());
    assertThat(calls.stream().flatMap(call -> call.findValuesAsText("role").stream()))
        .isSubsetOf("user", "assistant", "tool");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "java-spring-ai|{\"query\":\"item 4401\"}|lookup_order ok: item 4401",
        "cli-claude-code|{\"topic\":\"refunds\"}|Refunds are allowed for 30 days.",
        "dspy-anthropic|{\"order_id\":\"A17\"}|Delivered on 3 May.",
        "langchain-anthropic-openllmetry|{\"order_id\":\"A17\"}|Delivered on 3 May.",
        "js-strands|{\"query\":\"item 4401\"}|lookup_order ok: item 4401",
        "js-vercel-ai-v6|{\"query\":\"item 4401\"}|lookup_order ok: item 4401",
        "js-langgraph-langfuse|{\"query\":\"item 4401\"}|lookup_order ok: item 4401",
        "js-langgraph-openinference|item 4401|lookup_order ok: item 4401",
        "js-google-adk|{\"query\":\"item 4401\"}|{\"result\":\"lookup_order ok: item 4401\"}",
        "py-langgraph-mlflow|{\"query\": \"A-1042\"}|lookup_order found A-1042",
        "py-openai-agents-native|{\"query\": \"A-1042\"}|lookup_order found A-1042",
        "py-openai-agents-logfire|{\"order_id\": \"A-1001\"}|Order A-1001: shipped, total 42.00"
      })
  void tools_haveTheirArgumentsAndResult(String recording, String arguments, String result)
      throws IOException {
    assertThat(contentOf(Path.of("recordings", recording), "tool"))
        .anyMatch(
            call ->
                call.get("arguments").asText().equals(arguments)
                    && call.get("result").asText().equals(result));
  }

  /** So that whatever hides content knows every place to look. */
  @ParameterizedTest
  @MethodSource("recordings")
  void whatTheUserSaid_isOnlyInPlacesThatADialectDeclares(Path recording) throws IOException {
    Pattern said =
        Pattern.compile(
            "Please refund order|Where is order|arrived damaged|Check the sandbox|I was charged|Can I return|can be returned|Delivered on|item 440|A-10\\d\\d");
    var undeclared = new TreeSet<String>();
    for (Seen span : spansOf(recording)) {
      span.attributes()
          .forEach(
              (key, value) -> {
                if (said.matcher(value.toString()).find() && !isDeclared(key, false)) {
                  undeclared.add(key);
                }
              });
      for (var event : span.span().getEventsList()) {
        for (var attribute : event.getAttributesList()) {
          if (said.matcher(attribute.getValue().getStringValue()).find()
              && !isDeclared(event.getName(), true)
              && !isDeclared(attribute.getKey(), false)) {
            undeclared.add(event.getName() + " " + attribute.getKey());
          }
        }
      }
    }
    assertThat(undeclared).isEmpty();
  }

  private static boolean isDeclared(String name, boolean event) {
    return Dialects.CONTENT.stream()
        .anyMatch(place -> place.isEvent() == event && place.covers(name));
  }
}
