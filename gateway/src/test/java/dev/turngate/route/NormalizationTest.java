package dev.turngate.route;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NormalizationTest {
  @TempDir Path folder;

  private static long sum(List<Seen> spans, String key) {
    return spans.stream().mapToLong(span -> (Long) span.attributes().getOrDefault(key, 0L)).sum();
  }

  @Test
  void providerThatSumsStandardKeys_getsEveryRecordedTurnRight() throws IOException {
    try (var provider = new Provider();
        var gateway =
            new TestGateway(
                folder,
                "exporters: {sessions: {}, otlp_http: {endpoint: '%s', normalize: true}}"
                    .formatted(provider.url()))) {
      Client client = gateway.client();
      for (Path recording : Client.recordings()) {
        client.replay(recording);
      }
      gateway.settle();
      client.awaitExported("otlp_http", (long) client.metric("spans_assembled_total"));
      Map<String, List<Seen>> byTrace =
          provider.spans().stream()
              .collect(
                  Collectors.groupingBy(
                      span -> HexFormat.of().formatHex(span.span().getTraceId().toByteArray())));

      for (JsonNode session : client.all(SESSIONS)) {
        for (JsonNode turn : client.all(session(session.get("id").asText()) + "/turns")) {
          List<Seen> spans = byTrace.get(turn.at("/turngate/trace_id").asText());
          assertThat(sum(spans, "gen_ai.usage.input_tokens"))
              .isEqualTo(turn.at("/turngate/usage/input_tokens").asLong());
          assertThat(sum(spans, "gen_ai.usage.output_tokens"))
              .isEqualTo(turn.at("/turngate/usage/output_tokens").asLong());
        }
      }
      assertThat(provider.spans())
          .filteredOn(
              span ->
                  "generation".equals(span.get("span.type"))
                      && span.attributes().containsKey("llm.input_messages.0.message.role"))
          .isNotEmpty()
          .allSatisfy(
              span ->
                  assertThat(span.attributes())
                      .containsKeys(
                          "gen_ai.operation.name",
                          "gen_ai.request.model",
                          "gen_ai.input.messages"));
    }
  }

  @Test
  void lateCall_isNotCountedBesideTheTotalThatWentBefore() throws IOException {
    try (var provider = new Provider();
        var gateway =
            new TestGateway(
                folder,
                "exporters: {otlp_http: {endpoint: '%s', normalize: true}}"
                    .formatted(provider.url()))) {
      gateway.play(agent(1, 0, "a").usage(10, 1));
      gateway.play(chat(2, 1).usage(10, 1));
      gateway.client().awaitExported("otlp_http", 2);

      assertThat(sum(provider.spans(), "gen_ai.usage.input_tokens")).isEqualTo(10);
    }
  }
}
