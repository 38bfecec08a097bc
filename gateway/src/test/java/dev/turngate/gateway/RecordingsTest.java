package dev.turngate.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.Stored;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the stored turns of what real SDKs sent with each recording's labels. */
class RecordingsTest extends StoredRecordings {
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
}
