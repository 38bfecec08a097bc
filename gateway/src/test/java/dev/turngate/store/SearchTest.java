package dev.turngate.store;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchTest {
  private static TestGateway gateway;

  @BeforeAll
  static void fill(@TempDir Path folder) throws IOException {
    gateway = new TestGateway(folder, "");
    gateway.store(
        agent(1, 0, "Triage")
            .session("order-17")
            .said("Where are my REFUNDS, Zoë?", "On their way."),
        chat(2, 1).with("gen_ai.request.model", "small"),
        agent(3, 1, "scout"),
        chat(4, 3).with("gen_ai.request.model", "large/v2"),
        tool(5, 3, "get_weather"),
        agent(100, 0, "Triage").trace(2).session("order-17").said("Thanks", "Bye"),
        chat(50, 0)
            .trace(3)
            .session("b")
            .said(
                "東京の天気は", "x ".repeat(5000) + "umbrella in commit FADE1234567890 at 202401151230Z")
            .failed("quota"),
        span(1, 0, "GET /").trace(4).scope("web"));
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "q        |                                       | order-17 b",
        "q        | refund zoe                            | order-17",
        "q        | way                                   | order-17",
        "q        | umbrella                              | b",
        "q        | umbr                                  | b",
        "q        | 天気                                  | b",
        "q        | order-17                              | order-17",
        "q        | turn_00000000000000000000000000000003 | b",
        "q        | 00000000000000000000000000000001      | order-17",
        "q        | fade                                  | b",
        "q        | fade12                                | b",
        "q        | 202401151230                          | b",
        "q        | commit-fade12                         | b",
        "q        | \"commit fade1234567890\"              | b",
        "q        | umbrella-fade12                       |",
        "q        | fad                                   |",
        "q        | scout get_weather                     | order-17",
        "q        | refund umbrella                       |",
        "q        | \"NEAR(a* OR -b) terms:               |",
        "model    | large/v2                              | order-17",
        "model    | large                                 |",
        "agent    | Triage                                | order-17",
        "agent    | scout                                 | order-17",
        "status   | failed                                | b",
        "from_ms  | 1800000051000                         | order-17",
        "until_ms | 1800000051000                         | b order-17"
      })
  void finds(String parameter, String value, String sessions) {
    JsonNode found =
        gateway
            .client()
            .json(
                "/v1/dashboard/search?"
                    + parameter
                    + "="
                    + Client.escape(Objects.toString(value, "")));

    assertThat(
            found
                .get("data")
                .valueStream()
                .map(each -> each.at("/session/id").asText())
                .collect(Collectors.joining(" ")))
        .isEqualTo(Objects.toString(sessions, ""));
  }

  @Test
  void pages_goOnFromTheirCursor() {
    JsonNode first = gateway.client().json("/v1/dashboard/search?limit=1");
    JsonNode second =
        gateway.client().json("/v1/dashboard/search?limit=1&after=" + first.get("next").asText());

    assertThat(first.at("/data/0/turn/turngate/question").asText()).isEqualTo("Thanks");
    assertThat(second.at("/data/0/session/id").asText()).isEqualTo("b");
  }

  @Test
  void count_takesInTheTurnsOfOtherPages(@TempDir Path folder) throws IOException {
    try (var other = new TestGateway(folder, "")) {
      List<String> sessions = List.of("a", "b", "a", "c", "b", "a", "a");
      for (int i = 1; i <= sessions.size(); i++) {
        other.store(
            agent(10L * i, 0, "Triage")
                .trace(i)
                .session(sessions.get(i - 1))
                .said(i == 6 ? "Thanks" : "Refund", "Done"));
      }
      var counts = new ArrayList<String>();
      for (String after = ""; after != null; ) {
        JsonNode page = other.client().json("/v1/dashboard/search?limit=1&q=refund" + after);
        counts.add(page.at("/data/0/session/id").asText() + page.at("/data/0/matching_turns"));
        after = page.hasNonNull("next") ? "&after=" + page.get("next").asText() : null;
      }

      assertThat(counts).containsExactly("a3", "b2", "c1", "a3", "b2", "a3");
    }
  }

  @Test
  void prefixOfManyWords_findsASessionsTurns(@TempDir Path folder) throws IOException {
    try (var other = new TestGateway(folder, "")) {
      String many =
          IntStream.range(0, 100)
              .mapToObj(i -> "con" + "x".repeat(i % 10) + "y".repeat(i / 10))
              .collect(Collectors.joining(" "));
      other.store(
          agent(10, 0, "a").trace(1).session("s").said(many, "Done"),
          agent(20, 0, "a").trace(2).session("s").said("Bacon", "Done"),
          agent(30, 0, "a").trace(3).session("s").said("Confirm", "Done"),
          agent(40, 0, "a").trace(4).session("t").said("Confirm", "Done"));

      assertThat(
              other
                  .client()
                  .json(Client.session("s") + "/matches?q=con")
                  .findValuesAsText("turn_id"))
          .containsExactly("turn_%032x".formatted(3), "turn_%032x".formatted(1));
    }
  }

  @Test
  void deletedWords_stayInNoKeyOfTheIndex(@TempDir Path folder) throws IOException {
    try (var other = new TestGateway(folder, "")) {
      var spans = new ArrayList<TestSpan>();
      for (int i = 0; i < 100; i++) {
        String words =
            IntStream.range(50 * i, 50 * i + 50)
                .mapToObj("w%dhidde"::formatted)
                .collect(Collectors.joining(" "));
        spans.add(agent(1, 0, "a").trace(2L * i + 1).session("kept").said(words, "Done"));
        spans.add(
            agent(1, 0, "a")
                .trace(2L * i + 2)
                .session("gone")
                .said(words.replace("hidde", "hiddex"), "Done"));
      }
      other.store(spans.toArray(TestSpan[]::new));
      assertThat(other.client().call("DELETE", Client.session("gone")).statusCode()).isEqualTo(200);

      assertThat(other.client().json("/v1/dashboard/search?q=w4321hidde").get("data")).hasSize(1);
    }
    Path file = folder.resolve("data/sessions.db");
    assumeThat(file).exists();
    assertThat(Files.readString(file, StandardCharsets.ISO_8859_1).contains("hiddex")).isFalse();
  }

  @Test
  void arrivals_tellOfWhatMadeNoSession() {
    gateway.client().post("/v1/traces", Client.JSON, "{".getBytes(UTF_8));
    JsonNode arrivals = gateway.client().json("/v1/dashboard/arrivals");

    assertThat(arrivals.get("sources"))
        .extracting(
            each ->
                each.get("scope").asText() + " " + each.get("spans") + " " + each.get("recognised"))
        .containsExactlyInAnyOrder("test 7 7", "web 1 0");
    assertThat(arrivals.at("/refusals/0/cause").asText()).contains("JSON");
  }
}
