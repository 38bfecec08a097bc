package dev.turngate.api;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadingTest {
  private static final String PNG =
      "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk/M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  private static final String TURN = Client.session("s") + "/turns/turn_%032x".formatted(1);
  private static TestGateway gateway;

  private static TestSpan call(long id, long parent, String reply, String... texts) {
    ArrayNode input = Seen.JSON.createArrayNode();
    for (String text : texts) {
      input
          .addObject()
          .put("role", text.split(": ", -1)[0])
          .put("content", text.split(": ", -1)[1]);
    }
    return chat(id, parent)
        .with("gen_ai.input.messages", input.toString())
        .with("gen_ai.output.messages", "[{\"role\":\"assistant\",\"content\":\"" + reply + "\"}]");
  }

  @BeforeAll
  static void fill(@TempDir Path folder) throws IOException {
    gateway = new TestGateway(folder, "");
    gateway.store(
        agent(1, 0, "a").session("s"),
        call(2, 1, "one", "system: Be brief", "user: Find the Straße"),
        agent(3, 1, "helper"),
        call(4, 3, "aside", "user: other"),
        call(
            5,
            1,
            "two",
            "system: Be brief",
            "user: Find the Straße",
            "assistant: one",
            "user: go on"),
        call(
            6,
            1,
            "three",
            "system: Be kind",
            "user: a summary",
            "assistant: two",
            "user: go on",
            "user: go on"),
        tool(7, 1, "screenshot")
            .with(
                "gen_ai.tool.call.result",
                "[{\"type\":\"image\",\"data\":\""
                    + PNG.replace("/", "\\/")
                    + "\"},{\"text\":\"\\u6771\\u4eac a => b\"}]"),
        tool(8, 1, "late").during(8, 2000).failed("no"),
        tool(9, 1, "soon").failed("pad ".repeat(400) + "finale"),
        call(10, 0, "four", "user: giraffe", "user: go on", "assistant: three", "user: and now")
            .trace(2)
            .session("s"));
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"2 | true | [0]", "5 | false | [2]", "6 | true | [0,3]"})
  void changes_areSinceTheSameAgentsPreviousCall(long id, boolean instructions, String input) {
    JsonNode changes =
        gateway
            .client()
            .json(TURN + "/spans/%016x/content?changes=true".formatted(id))
            .get("changes");

    assertThat(changes.get("new_instructions").asBoolean()).isEqualTo(instructions);
    assertThat(changes.get("new_input")).hasToString(input);
  }

  @Test
  void images_comeApartAndWhole() {
    String span = TURN + "/spans/%016x".formatted(7);
    JsonNode content = gateway.client().json(span + "/content?images_apart=true&max_chars=80");

    assertThat(content.get("result").asText()).contains("\"[image 1]\"");
    assertThat(content.get("truncated").asBoolean()).isFalse();
    assertThat(gateway.client().json(span + "/images/1").get("data").asText()).isEqualTo(PNG);
    assertThat(gateway.client().get(span + "/images/2").statusCode()).isEqualTo(404);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "q=strasse | 2",
        "q=SUMMAR | 6",
        "q=three | 6",
        "q=and+now | 10",
        "q=giraffe | 10",
        "q=%22go+on%22 | 5",
        "q=%22go+on%22&after=turn_00000000000000000000000000000001 |",
        "q=finale | 9",
        "q=%E6%9D%B1%E4%BA%AC | 7",
        "q=%3D%3E | 7",
        "q=creensho | 7",
        "q=ErkJggg |",
        "failed=true | 9 8",
        "failed=true&q=late | 8"
      })
  void find_givesTheStepThatFirstHasTheText(String query, String ids) {
    assertThat(
            gateway
                .client()
                .json(Client.session("s") + "/find?" + query)
                .findValuesAsText("span_id")
                .stream()
                .map(hex -> Long.toString(Long.parseLong(hex, 16)))
                .collect(Collectors.joining(" ")))
        .isEqualTo(Objects.toString(ids, ""));
  }
}
