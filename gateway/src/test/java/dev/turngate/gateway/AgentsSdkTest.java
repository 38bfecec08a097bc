package dev.turngate.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgentsSdkTest {
  private static final String KEY = "sk-not-to-be-kept";
  private static final String TRACE =
      "{'object':'trace','id':'my run','group_id':'chat-1','metadata':{'tenant':7}}";
  private static final Duration GRACE = Duration.ofSeconds(6);

  @TempDir Path folder;
  Provider provider;
  TestGateway gateway;
  Client client;

  @BeforeEach
  void start() throws IOException {
    provider = new Provider();
    gateway =
        new TestGateway(
            folder, "exporters: {sessions: {}, otlp_http: {endpoint: '" + provider.url() + "'}}");
    client = gateway.client();
  }

  @AfterEach
  void stop() {
    gateway.close();
    provider.close();
  }

  private static String span(String id, String parent, int second, String data) {
    return ("{'object':'trace.span','trace_id':'my run','id':'%s','parent_id':%s,'error':null,'span_data':%s,"
            + "'started_at':'2026-01-01T00:00:0%d+00:00','ended_at':'2026-01-01T00:00:0%<d.500Z'}")
        .formatted(id, parent == null ? null : "'" + parent + "'", data, second);
  }

  private static String agent(String name, int second) {
    return span(name, null, second, "{'type':'agent','name':'" + name + "'}");
  }

  private HttpResponse<byte[]> post(String... items) {
    byte[] body = ("{'data':[" + String.join(",", items) + "]}").replace('\'', '"').getBytes(UTF_8);
    return client.post("/v1/traces/ingest", Client.JSON, body, "Authorization", "Bearer " + KEY);
  }

  @Test
  void items_becomeStandardSpans_andTheKeyGoesNowhere() throws IOException {
    String call =
        "{'type':'generation','model':'m','input':[{'role':'user','content':'Hi \\u0000'}],"
            + "'usage':{'input_tokens':9,'output_tokens':2,'input_tokens_details':{'cached_tokens':4}}}";
    post(TRACE, agent("lead", 1), span("span_0123456789abcdef01234567", "lead", 1, call));
    gateway.pass(GRACE);
    client.awaitExported("otlp_http", 2);
    client.awaitExported("sessions", 2);

    Seen generation = provider.spans().get(1);
    assertThat(generation.span().getEndTimeUnixNano() - generation.span().getStartTimeUnixNano())
        .isEqualTo(500_000_000);
    assertThat(generation.attributes())
        .containsEntry("gen_ai.operation.name", "chat")
        .containsEntry("gen_ai.usage.cache_read.input_tokens", 4L)
        .containsEntry("turngate.source.span_id", "span_0123456789abcdef01234567")
        .containsEntry("turngate.session.id", "chat-1")
        .containsEntry("turngate.agent.id", "lead");
    assertThat(client.json(Client.session("chat-1")).get("metadata").toString())
        .isEqualTo("{\"tenant\":\"7\"}");
    assertThat(client.metric("spans_received_total"))
        .isEqualTo(client.metric("spans_assembled_total"));
    assertThat(provider.calls)
        .noneMatch(
            each ->
                each.headers().containsKey("Authorization") || each.body().text().contains(KEY));
    try (var files = Files.walk(folder)) {
      for (Path file :
          files.filter(each -> each.toString().matches(".*(\\.log|db|wal)")).toList()) {
        assertThat(file).content(ISO_8859_1).doesNotContain(KEY);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void traceRecord_givesItsSession_howeverLongBeforeOrAfterTheSpans(boolean first) {
    for (String item :
        first ? List.of(TRACE, agent("lead", 1)) : List.of(agent("lead", 1), TRACE)) {
      post(item);
      gateway.closeTurns();
      client.awaitStored();
    }
    assertThat(client.all(Client.SESSIONS))
        .extracting(session -> session.get("id").asText())
        .containsExactly("chat-1");
    client.awaitExported("otlp_http", 1);
    assertThat(provider.spans())
        .singleElement()
        .satisfies(span -> assertThat(span.get("late")).isNull());
  }

  @Test
  void turn_staysOpenForItsAgent_afterAToolListingOrAHandoff() {
    post(span("list", null, 0, "{'type':'mcp_tools','server':'wiki'}"));
    gateway.pass(GRACE);
    post(agent("triage", 1), span("over", "triage", 1, "{'type':'handoff','to_agent':'billing'}"));
    gateway.pass(GRACE.multipliedBy(5));
    post(agent("billing", 2));
    gateway.pass(GRACE);
    client.awaitExported("otlp_http", 4);
    assertThat(client.metric("turns_closed_total{reason=\"whole\"}")).isEqualTo(1);
  }

  @Test
  void badItem_costsOnlyItself() {
    var reply =
        post(
            "7",
            "null",
            "{'object':'trace.span','id':'x'}",
            agent("lead", 1),
            "{'object':'trace.span','id':'y','trace_id':'t','span_data':3,'started_at':'soon'}");
    JsonNode partial = Client.json(reply).get("partialSuccess");
    assertThat(reply.statusCode()).isEqualTo(200);
    assertThat(partial.get("rejectedSpans").asInt()).isEqualTo(3);
    assertThat(client.metric("spans_received_total")).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[]", "{\"resourceSpans\":[]}", "{\"data\":[{"})
  void otherBodies_are400(String body) {
    assertThat(client.post("/v1/traces/ingest", Client.JSON, body.getBytes(UTF_8)).statusCode())
        .isEqualTo(400);
  }
}
