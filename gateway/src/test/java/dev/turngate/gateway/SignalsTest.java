package dev.turngate.gateway;

import static dev.turngate.testing.Client.PROTO;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.attribute;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.id;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceRequest;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceResponse;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceResponse;
import io.opentelemetry.proto.logs.v1.LogRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SignalsTest {
  private static final LogRecord PLAIN = LogRecord.newBuilder().setSeverityText("INFO").build();

  @TempDir Path folder;

  private static ExportLogsServiceRequest logs(LogRecord... records) {
    var request = ExportLogsServiceRequest.newBuilder();
    request.addResourceLogsBuilder().addScopeLogsBuilder().addAllLogRecords(List.of(records));
    return request.build();
  }

  private static LogRecord message(String event, long time, String text) {
    var log = LogRecord.newBuilder().setEventName(event).setTimeUnixNano(time);
    log.setTraceId(id(0).concat(id(1))).setSpanId(id(1));
    log.getBodyBuilder().getKvlistValueBuilder().addValues(attribute("content", text));
    return log.build();
  }

  /** One metric with two points. */
  private static ExportMetricsServiceRequest metrics() {
    var request = ExportMetricsServiceRequest.newBuilder();
    var metric = request.addResourceMetricsBuilder().addScopeMetricsBuilder().addMetricsBuilder();
    metric.setName("tokens").getHistogramBuilder().addDataPointsBuilder().addBucketCounts(3);
    metric.getHistogramBuilder().addDataPointsBuilder().setSum(0);
    return request.build();
  }

  @Test
  void withNoExporterForThem_theyAreCounted_andTheReplySaysSo() throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      Client client = gateway.client();
      byte[] both = logs(PLAIN, message("gen_ai.choice", 1, "kept")).toByteArray();
      var logs = ExportLogsServiceResponse.parseFrom(client.post("/v1/logs", PROTO, both).body());
      var metrics =
          ExportMetricsServiceResponse.parseFrom(
              client.post("/v1/metrics", PROTO, metrics().toByteArray()).body());

      assertThat(logs.getPartialSuccess().getRejectedLogRecords()).isEqualTo(1);
      assertThat(logs.getPartialSuccess().getErrorMessage())
          .contains("not kept", "logs under signals");
      assertThat(metrics.getPartialSuccess().getRejectedDataPoints()).isEqualTo(2);
      assertThat(client.metric("log_records_received_total")).isEqualTo(1);
      assertThat(client.metric("log_records_refused_total{reason=\"no_exporter\"}")).isEqualTo(1);
      assertThat(client.metric("metric_points_refused_total{reason=\"no_exporter\"}")).isEqualTo(2);
    }
  }

  @Test
  void listedSignals_passThroughUnchanged_onceAcrossARestart_andDelayNoOther() throws IOException {
    String settings =
        """
        exporters:
          file: {path: "${env:DIR}/m.jsonl", signals: [metrics]}
          otlp_http: {endpoint: "%s", signals: [traces, logs, metrics], concurrency: 1}
        """;
    try (var provider = new Provider();
        var gateway = new TestGateway(folder, settings.formatted(provider.url()))) {
      provider.script = call -> Provider.Reply.of(call.path().equals("/v1/logs") ? 404 : 200);
      Client client = gateway.client();
      client.send(
          chat(9, 8).trace(2).with("p", "x".repeat(9000))); // Stays open, so all is replayed.
      assertThat(client.post("/v1/logs", PROTO, logs(PLAIN).toByteArray()).body()).isEmpty();
      assertThat(client.post("/v1/metrics", PROTO, metrics().toByteArray()).body()).isEmpty();
      client.send(agent(1, 0, "a"));
      gateway.pass(Duration.ofSeconds(6));
      client.awaitExported("otlp_http", 1);
      client.awaitMetric("metric_points_exported_total{exporter=\"otlp_http\"}", 2);
      gateway.close();

      provider.script = call -> Provider.Reply.of(200);
      gateway.start();
      gateway.client().awaitMetric("spans_recovered_total", 1);
      gateway.client().awaitMetric("log_records_exported_total{exporter=\"otlp_http\"}", 1);
      gateway.close();
      assertThat(provider.accepted)
          .extracting(Provider.Call::path)
          .containsExactlyInAnyOrder("/v1/traces", "/v1/logs", "/v1/metrics");
      assertThat(provider.accepted)
          .anyMatch(
              call -> call.body().buffer().equals(metrics().toByteString().asReadOnlyByteBuffer()));
      assertThat(provider.accepted)
          .anyMatch(
              call ->
                  call.body().buffer().equals(logs(PLAIN).toByteString().asReadOnlyByteBuffer()));
      assertThat(Files.readAllLines(folder.resolve("m.jsonl")))
          .singleElement()
          .asString()
          .startsWith("{\"resourceMetrics\"");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void messagesSentAsLogs_joinTheirSpan_inEitherOrder(boolean logsFirst) throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      Client client = gateway.client();
      byte[] answer = logs(message("gen_ai.choice", 4, "Today.")).toByteArray();
      byte[] question = logs(message("gen_ai.user.message", 3, "When?")).toByteArray();
      byte[] earlier =
          logs(
                  message("gen_ai.system.message", 1, "Be brief."),
                  message("gen_ai.user.message", 2, "Hi"))
              .toByteArray();
      Runnable logs =
          () ->
              List.of(answer, question, earlier, question)
                  .forEach(body -> client.post("/v1/logs", PROTO, body));
      Runnable span = () -> gateway.play(chat(1, 0).session("s"));
      (logsFirst ? logs : span).run();
      gateway.pass(Duration.ofDays(1));
      (logsFirst ? span : logs).run();
      client.awaitExported("sessions", 1);
      client.awaitMetric("log_records_exported_total{exporter=\"sessions\"}", 5);

      Seen stored = client.spans("s").get(0);
      JsonNode content = client.content(stored);
      assertThat(content.get("instructions").asText()).isEqualTo("Be brief.");
      assertThat(content.get("input").findValuesAsText("content")).containsExactly("Hi", "When?");
      assertThat(content.get("output").toString())
          .isEqualTo(
              "[{\"role\":\"assistant\",\"parts\":[{\"type\":\"text\",\"content\":\"Today.\"}]}]");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"/api/public/otel/v1/traces", "/otel/v1/traces", "/api/v1/otel/v1/traces"})
  void pathsOfOtherSdks_takeTraces(String path) throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.client().post(path, PROTO, TestSpan.request(chat(1, 0)).toByteArray());
      assertThat(gateway.client().metric("spans_received_total")).isEqualTo(1);
    }
  }
}
