package dev.turngate.gateway;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.turngate.testing.TestGateway;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.opentelemetry.exporter.otlp.logs.OtlpGrpcLogRecordExporter;
import io.opentelemetry.exporter.otlp.metrics.OtlpGrpcMetricExporter;
import io.opentelemetry.exporter.otlp.trace.OtlpGrpcSpanExporter;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import io.opentelemetry.sdk.logs.SdkLoggerProvider;
import io.opentelemetry.sdk.logs.export.SimpleLogRecordProcessor;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.export.PeriodicMetricReader;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GrpcTest {
  @TempDir Path folder;
  TestGateway gateway;
  ManagedChannel channel;

  @BeforeEach
  void start() throws IOException {
    gateway =
        new TestGateway(
            folder,
            """
            receivers: {otlp: {protocols: {http: {endpoint: "127.0.0.1:0"}, grpc: {endpoint: "127.0.0.1:0", read_timeout: 5s}}}}
            exporters: {sessions: {}, file: {path: "${env:DIR}/all.jsonl", signals: [logs, metrics]}}
            """);
    channel =
        NettyChannelBuilder.forAddress("127.0.0.1", gateway.grpc().getPort())
            .usePlaintext()
            .build();
  }

  @AfterEach
  void stop() {
    channel.shutdownNow();
    gateway.client().awaitMetric("requests_in_flight_bytes", 0);
    gateway.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "none"})
  void realExporters_deliverAllThreeSignals(String compression) {
    String url = "http://" + gateway.grpc().getAuthority();
    var spans = OtlpGrpcSpanExporter.builder().setEndpoint(url).setCompression(compression).build();
    var logs =
        OtlpGrpcLogRecordExporter.builder().setEndpoint(url).setCompression(compression).build();
    var metrics =
        OtlpGrpcMetricExporter.builder().setEndpoint(url).setCompression(compression).build();
    try (var tracers =
            SdkTracerProvider.builder()
                .addSpanProcessor(SimpleSpanProcessor.create(spans))
                .build();
        var loggers =
            SdkLoggerProvider.builder()
                .addLogRecordProcessor(SimpleLogRecordProcessor.create(logs))
                .build();
        var meters =
            SdkMeterProvider.builder()
                .registerMetricReader(PeriodicMetricReader.create(metrics))
                .build()) {
      tracers
          .get("example")
          .spanBuilder("invoke_agent lead")
          .setAttribute("gen_ai.operation.name", "invoke_agent")
          .setAttribute("session.id", "s")
          .setAttribute("prompt", "x".repeat(5 << 20)) // More than gRPC's usual limit.
          .startSpan()
          .end();
      loggers.get("example").logRecordBuilder().setBody("hello").emit();
      meters.get("example").counterBuilder("calls").build().add(1);
    }
    gateway.closeTurns();
    gateway.client().awaitExported("sessions", 1);
    gateway.client().awaitMetric("log_records_exported_total{exporter=\"file\"}", 1);
    assertThat(gateway.client().metric("metric_points_received_total")).isPositive();
    assertThat(gateway.client().spans("s").get(0).get("agent.id")).isEqualTo("lead");
  }

  @Test
  void impossibleId_isPartialSuccess() throws IOException {
    byte[] reply = export(request(agent(1, 0, "a"), chat(0, 1)).toByteArray(), "identity").join();
    assertThat(ExportTraceServiceResponse.parseFrom(reply).getPartialSuccess().getRejectedSpans())
        .isEqualTo(1);
  }

  @Test
  void undecodableMessage_isInvalidArgumentWithTheCause() {
    Status status = failure(export(new byte[] {10, 99}, "identity"));
    assertThat(status.getCode()).isEqualTo(Status.Code.INVALID_ARGUMENT);
    assertThat(status.getDescription()).contains("invalid protobuf");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "identity"})
  void over64MiB_isResourceExhausted(String compression) {
    assertThat(failure(export(new byte[(64 << 20) + 1], compression)).getCode())
        .isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
    gateway.client().awaitMetric("requests_refused_total{reason=\"too_large\"}", 1);
  }

  @Test
  void callThatSendsNothing_timesOut() {
    assertThat(failure(export(null, "identity")).getCode())
        .isEqualTo(Status.Code.DEADLINE_EXCEEDED);
  }

  private static Status failure(CompletableFuture<byte[]> reply) {
    return Status.fromThrowable(catchThrowable(reply::join));
  }

  private CompletableFuture<byte[]> export(byte[] message, String compression) {
    var method =
        MethodDescriptor.newBuilder(new Bytes(), new Bytes())
            .setType(
                MethodDescriptor.MethodType.BIDI_STREAMING) // So that the headers go out at once.
            .setFullMethodName("opentelemetry.proto.collector.trace.v1.TraceService/Export")
            .build();
    var reply = new CompletableFuture<byte[]>();
    var call = channel.newCall(method, CallOptions.DEFAULT.withCompression(compression));
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(byte[] response) {
            reply.complete(response);
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            reply.completeExceptionally(status.asRuntimeException());
          }
        },
        new Metadata());
    call.request(1);
    if (message != null) {
      call.sendMessage(message);
      call.halfClose();
    }
    return reply;
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] message) {
      return new ByteArrayInputStream(message);
    }

    @Override
    public byte[] parse(InputStream message) {
      try {
        return message.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
