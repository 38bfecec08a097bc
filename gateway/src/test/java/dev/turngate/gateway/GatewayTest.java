package dev.turngate.gateway;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GatewayTest {
  private static final String STORE_AND_FILE =
      "exporters: {sessions: {}, file: {path: '${env:DIR}/t.jsonl'}}\n";

  @TempDir Path folder;

  @Test
  void spansFromTheJavaSdk_areEnrichedInTheFileAtAProviderAndInTheApi() throws IOException {
    String settings =
        "exporters: {sessions: {}, file: {path: '${env:DIR}/t.jsonl'}, otlp_http: {normalize: false, endpoint: '%s'}}";
    try (var provider = new Provider();
        var gateway = new TestGateway(folder, settings.formatted(provider.url()))) {
      Client client = gateway.client();
      var exporter =
          OtlpHttpSpanExporter.builder()
              .setEndpoint(client.url() + "/v1/traces")
              .setCompression("gzip")
              .build();
      var batches = BatchSpanProcessor.builder(exporter).setMaxExportBatchSize(2).build();
      try (var sdk = SdkTracerProvider.builder().addSpanProcessor(batches).build()) {
        runAgent(sdk.get("example"));
      }
      gateway.closeTurns();
      List.of("sessions", "file", "otlp_http").forEach(name -> client.awaitExported(name, 5));

      Map<Long, Seen> stored = Seen.byId(client.spans("chat-7"));
      assertThat(Seen.byId(provider.spans())).isEqualTo(stored);
      assertThat(Seen.byId(Seen.in(folder.resolve("t.jsonl")))).isEqualTo(stored);
      assertThat(stored.values())
          .hasSize(5)
          .allMatch(span -> "lead".equals(span.get("root_agent.id")));
      assertThat(stored.values())
          .extracting(span -> span.get("usage.total_tokens"))
          .containsExactlyInAnyOrder(110L, 22L, null, null, null);
      assertThat(stored.values())
          .extracting(span -> span.get("parent_agent.id"))
          .containsOnlyOnce("lead");
      assertThat(stored.values())
          .extracting(span -> span.get("mcp.server_label"))
          .containsOnlyOnce("wiki");
    }
  }

  private static void runAgent(Tracer tracer) {
    Span lead = start(tracer, Span.getInvalid(), "invoke_agent", "lead");
    lead.setAttribute("gen_ai.conversation.id", "chat-7");
    generate(tracer, lead, 100, 10);
    Span helper = start(tracer, lead, "invoke_agent", "helper");
    generate(tracer, helper, 20, 2);
    start(tracer, helper, "execute_tool", "fetch").setAttribute("mcp.server.name", "wiki").end();
    helper.end();
    lead.end();
  }

  private static void generate(Tracer tracer, Span agent, long input, long output) {
    start(tracer, agent, "chat", "model")
        .setAttribute("gen_ai.usage.input_tokens", input)
        .setAttribute("gen_ai.usage.output_tokens", output)
        .end();
  }

  private static Span start(Tracer tracer, Span parent, String operation, String subject) {
    return tracer
        .spanBuilder(operation + " " + subject)
        .setParent(Context.root().with(parent))
        .setAttribute("gen_ai.operation.name", operation)
        .startSpan();
  }

  @Test
  void counters_addUp() throws IOException {
    try (var gateway = new TestGateway(folder, STORE_AND_FILE)) {
      Client client = gateway.client();
      client.send(
          agent(1, 0, "a"),
          chat(2, 1),
          chat(2, 1),
          span(1, 0, "GET").trace(2),
          chat(2, 1).trace(3));
      gateway.pass(Duration.ofSeconds(6));
      client.awaitExported("file", 3);
      client.awaitExported("sessions", 2);
      client.awaitMetric("spans_skipped_total{exporter=\"sessions\"}", 1);
      assertThat(client.metric("spans_received_total")).isEqualTo(5);
      assertThat(client.metric("spans_duplicate_total")).isEqualTo(1);
      assertThat(client.metric("turns_open_spans")).isEqualTo(1);
      assertThat(client.metric("spans_assembled_total")).isEqualTo(3);
      eventually(
          () ->
              assertThat(client.all(Client.SESSIONS))
                  .extracting(session -> session.get("status").asText())
                  .containsExactly("idle", "in_progress"));
    }
  }

  @Test
  void exporterThatNoRouteNames_getsNothing() throws IOException {
    try (var gateway =
        new TestGateway(folder, STORE_AND_FILE + "routes: [{to: [sessions]}, {to: [sessions]}]")) {
      gateway.play(agent(1, 0, "a"));
      gateway.client().awaitExported("sessions", 1);
    }
    assertThat(folder.resolve("t.jsonl")).doesNotExist();
  }

  @Test
  void gatewayBehindAnother_storesTheSameSpans() throws IOException {
    try (var back = new TestGateway(folder.resolve("back"), "");
        var front =
            new TestGateway(
                folder,
                "exporters: {sessions: {}, otlp_http: {normalize: false, endpoint: '"
                    + back.client().url()
                    + "'}}")) {
      front.play(agent(1, 0, "a").session("s"), chat(2, 1).usage(3, 4));
      front.client().awaitExported("otlp_http", 2);
      front.client().awaitExported("sessions", 2);
      back.closeTurns();
      back.client().awaitExported("sessions", 2);
      assertThat(back.client().spans("s")).isEqualTo(front.client().spans("s"));
    }
  }

  @Test
  void storeFromANewerRelease_isRefusedUntouched() throws Exception {
    var gateway = new TestGateway(folder, "");
    gateway.close();
    Path store = folder.resolve("data/sessions.db");
    try (var connection = DriverManager.getConnection("jdbc:sqlite:" + store)) {
      connection.createStatement().execute("PRAGMA user_version = 999");
    }
    byte[] before = Files.readAllBytes(store);
    assertThatThrownBy(gateway::start).hasMessageContaining("newer Turngate");
    assertThat(store).hasBinaryContent(before);
  }
}
