package dev.turngate.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Turns that are made from a coding agent's logs. */
class AgentLogsTest {
  @TempDir Path folder;

  /** Sends a recording's logs as the agent does when it has no traces. */
  private static void sendLogsAlone(Client client, String recording) throws IOException {
    Path files = Path.of("recordings", recording);
    for (JsonNode request :
        Seen.JSON.readTree(files.resolve("case.json").toFile()).get("requests")) {
      if (request.get("path").asText().equals("/v1/logs")) {
        var logs =
            ExportLogsServiceRequest.parseFrom(
                Files.readAllBytes(files.resolve(request.get("file").asText())))
                .toBuilder();
        logs.getResourceLogsBuilderList().stream()
            .flatMap(resource -> resource.getScopeLogsBuilderList().stream())
            .flatMap(scope -> scope.getLogRecordsBuilderList().stream())
            .forEach(log -> log.clearTraceId().clearSpanId());
        assertThat(client.post("/v1/logs", Client.PROTO, logs.build().toByteArray()).statusCode())
            .isEqualTo(200);
      }
    }
  }

  private static long sum(List<JsonNode> objects, String pointer) {
    return objects.stream().mapToLong(each -> each.at(pointer).asLong()).sum();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cli-codex", "cli-claude-code", "cli-claude-code-background"})
  void logsAlone_giveWhatTheTracesDo_evenIfTheyAreSentTwice(String recording) throws IOException {
    List<JsonNode> turns =
        Seen.JSON
            .readTree(Path.of("recordings", recording, "case.json").toFile())
            .get("turns")
            .valueStream()
            .toList();
    try (var gateway = new TestGateway(folder, "")) {
      sendLogsAlone(gateway.client(), recording);
      sendLogsAlone(gateway.client(), recording);
      gateway.settle();

      List<JsonNode> sessions = gateway.client().all(Client.SESSIONS);
      for (String count : List.of("/input_tokens", "/output_tokens")) {
        assertThat(sum(sessions, "/usage" + count)).isPositive().isEqualTo(sum(turns, count));
      }
      for (String steps : List.of("generations", "tools")) {
        assertThat(sum(sessions, "/turngate/" + steps))
            .as(steps)
            .isEqualTo(turns.stream().mapToLong(turn -> turn.get(steps).size()).sum());
      }
      assertThat(sessions)
          .allMatch(session -> session.at("/turngate/outcome").asText().equals("completed"));
    }
  }

  @Test
  void keysThatNameALogsAttributes_hideTheirCopiesInSpans() throws IOException {
    String settings =
        """
       exporters: {file: {path: '${env:DIR}/out.jsonl', normalize: true}}
       routes:
         - to: [file]
           redact: {keys: [prompt, tool_input, response, error, tool_name]}
       """;
    try (var gateway = new TestGateway(folder, settings)) {
      gateway.client().replay(Path.of("recordings/cli-claude-code-logs"));
      gateway.drain();
      assertThat(Files.readString(folder.resolve("out.jsonl")))
          .contains("claude-sonnet")
          .doesNotContain("A17", "Delivered", "missing.txt", "does not exist", "Bash");
    }
  }

  @Test
  void turn_closesWithItsAnswer_andItsAgentsLastAsLongAsTheirWork() throws IOException {
    try (var gateway =
        new TestGateway(
            folder, "exporters: {file: {path: '${env:DIR}/out.jsonl', normalize: true}}")) {
      gateway.client().replay(Path.of("recordings/cli-claude-code-logs"));
      gateway.pass(Duration.ofSeconds(10));
      gateway.client().awaitMetric("turns_open", 0);
      gateway.drain();

      assertThat(
              Seen.in(folder.resolve("out.jsonl")).stream()
                  .filter(span -> "agent".equals(span.get("span.type")))
                  .map(
                      span ->
                          (span.span().getEndTimeUnixNano() - span.span().getStartTimeUnixNano())
                              / 1_000_000))
          .containsExactlyInAnyOrder(610L, 144L, 80L);
    }
  }
}
