package dev.turngate.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.dialect.Dialects;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.Stored;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks what is read of the messages and the tool calls that real SDKs sent. */
class RecordedContentTest extends StoredRecordings {
  /** These SDKs put no messages on their model calls. */
  private static final Pattern WITHOUT_MESSAGES =
      Pattern.compile("spring|responses|js-openai-agents-failed|cli-(claude|codex)");

  private static final Pattern SERIALIZED = Pattern.compile("(?s)\\s*([\\[{<]|\\w+[(=]).*");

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
