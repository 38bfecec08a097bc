package dev.turngate.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replays small inputs that were made after public bug reports on other tracing products. */
class FieldReportsTest {
  private static final String SETTINGS =
      """
      conventions:
        session_keys: [langfuse.session.id, default]
      prices:
        "*-x": {input: 3, cached_input: 0.3, cache_write: 3.75, output: 15}
      """;

  private static TestGateway gateway;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    gateway = new TestGateway(folder, SETTINGS);
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  /** Returns the sessions that the files in a folder add, if their names start so. */
  private static List<JsonNode> replay(String folder, String prefix) throws IOException {
    Client client = gateway.client();
    List<JsonNode> before = client.all(Client.SESSIONS);
    try (var files = Files.list(Path.of("src/test/resources/field", folder))) {
      for (Path file :
          files.filter(each -> each.getFileName().toString().startsWith(prefix)).toList()) {
        assertThat(client.post("/v1/traces", Client.JSON, Files.readAllBytes(file)).statusCode())
            .isEqualTo(200);
      }
    }
    gateway.settle();
    return client.all(Client.SESSIONS).stream()
        .filter(session -> !before.contains(session))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      cancelled-run|langsmith|1|outcome=cancelled errors=0
      cancelled-run|openinference|1|outcome=cancelled errors=0
      cancelled-run|openllmetry|1|outcome=cancelled errors=0
      claude-call-in-two-traces|langsmith|1|total_tokens=8100 generations=1
      claude-call-in-two-traces|openinference|1|total_tokens=8100 generations=1
      laminar-session-and-tools|lmnr|1|id=lmnr-session tools=2
      langgraph-interrupt|langsmith|1|outcome=completed errors=0
      langgraph-interrupt|openllmetry|1|outcome=completed errors=0
      langwatch-tools|langwatch|1|id=langwatch-session tools=2 total_tokens=4708
      logfire-stream-usage|logfire|1|generations=1 input_tokens=2304 output_tokens=50 cost=0.004206
      openllmetry-bedrock-cache|openllmetry|1|input_tokens=8000 cost=0.02085
      own-parent-root|request|1|outcome=completed
      response-cache-hit|langfuse|1|total_tokens=2354 cost=0.004206
      response-cache-hit|openinference|1|total_tokens=2354 cost=0.004206
      router-model-unpriced|pydantic|1|cost=0.004206
      service-tier-cached|langfuse|1|cost=0.004206
      service-tier-cached|langsmith|1|cost=0.004206
      session-on-resource|''|1|id=run-77 turns=2
      stream-closed-early|mlflow|1|outcome=completed errors=0
      stream-closed-early|openinference|1|outcome=completed errors=0
      stream-closed-early|openllmetry|1|outcome=completed errors=0
      two-conversations-one-trace|pydantic|2|total_tokens=2354
      vercel5-gemini-thoughts|vercel|1|output_tokens=1700
      """)
  void sessions_haveTheRightFigures(String folder, String prefix, int sessions, String figures)
      throws IOException {
    assertThat(replay(folder, prefix))
        .hasSize(sessions)
        .allSatisfy(
            session ->
                Splitter.on(' ')
                    .withKeyValueSeparator('=')
                    .split(figures)
                    .forEach(
                        (name, value) ->
                            assertThat(
                                    (name.equals("id") ? session : session.get("turngate"))
                                        .findValue(name)
                                        .asText())
                                .as(name)
                                .isEqualTo(value)));
  }

  @Test
  void answerFromLiteLlmsCache_addsNoTokens() throws IOException {
    assertThat(
            replay("response-cache-hit", "litellm").stream()
                .map(session -> session.at("/usage/total_tokens").asLong()))
        .containsExactlyInAnyOrder(2354L, 0L);
  }

  @Test
  void messagesThatWereCutShort_giveTheirText() throws IOException {
    replay("cut-json-question", "request");
    assertThat(
            gateway
                .client()
                .all(Client.session("cut-json") + "/turns")
                .get(0)
                .at("/turngate/question")
                .asText())
        .startsWith("Why does the build fail?");
  }
}
