package dev.turngate.exporters;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.otlp.Slice;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Provider.Reply;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OtlpHttpExporterTest {
  @TempDir Path folder;
  final Provider provider = new Provider();
  TestGateway gateway;

  OtlpHttpExporterTest() throws IOException {}

  private void start(String settings) throws IOException {
    gateway =
        new TestGateway(
            folder,
            """
            exporters:
              sessions:
              otlp_http:
                endpoint: %s/base/
                retry_on_failure: {initial_interval: 5ms, max_interval: 20ms}
                %s
            """
                .formatted(provider.url(), settings));
  }

  @AfterEach
  void stop() {
    gateway.close();
    provider.close();
  }

  private List<Long> delivered() {
    return provider.spans().stream().map(Seen::id).toList();
  }

  /** Control characters take six times the room in JSON. */
  @ParameterizedTest
  @CsvSource({"proto, gzip", "proto, none", "json, zstd"})
  void largeTurn_goesInRequestsOfAtMost3MB(String encoding, String compression) throws IOException {
    start("headers: {x-key: k}\n    encoding: " + encoding + "\n    compression: " + compression);
    gateway.play(
        LongStream.rangeClosed(1, 70)
            .mapToObj(i -> chat(i, 0).with("p", "\u0001".repeat(100_000)))
            .toArray(TestSpan[]::new));
    gateway.client().awaitExported("otlp_http", 70);

    assertThat(delivered()).hasSize(70).doesNotHaveDuplicates();
    for (Provider.Call call : provider.calls) {
      assertThat(call.body().length()).isLessThanOrEqualTo(3_000_000);
      assertThat(call.path()).isEqualTo("/base/v1/traces");
      assertThat(call.headers().getFirst("x-key")).isEqualTo("k");
      assertThat(call.headers().getFirst("content-type")).contains(encoding);
      assertThat(call.headers().getFirst("content-encoding"))
          .isEqualTo(compression.equals("none") ? null : compression);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {302, 401, 429, 500, 503})
  void failingProvider_isRetried_andDelaysNoOtherExporter(int status) throws IOException {
    provider.script = call -> new Reply(status, Map.of("Location", "/elsewhere"), Slice.EMPTY);
    start("");
    gateway.play(agent(1, 0, "a"));
    gateway.client().awaitExported("sessions", 1);
    eventually(() -> assertThat(provider.calls).hasSizeGreaterThan(3));
    gateway.pass(Duration.ofDays(2));
    assertThat(
            gateway
                .client()
                .metric("exporter_lag_seconds{exporter=\"otlp_http\",signal=\"traces\"}"))
        .isEqualTo(172_800);
    assertThat(gateway.client().metric("export_failures_total{exporter=\"otlp_http\"}"))
        .isGreaterThan(2);

    provider.script = call -> Reply.of(202);
    gateway.client().awaitExported("otlp_http", 1);
    assertThat(delivered()).containsExactly(1L);
    assertThat(provider.calls).allMatch(call -> call.path().equals("/base/v1/traces"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "Thu, 01 Jan 2026 00:10:01 GMT"})
  void retryAfter_isHonoured(String header) throws IOException {
    provider.script =
        call ->
            provider.calls.size() == 1
                ? new Reply(429, Map.of("Retry-After", header), Slice.EMPTY)
                : Reply.of(200);
    start("");
    gateway.play(agent(1, 0, "a"));
    gateway.client().awaitExported("otlp_http", 1);
    assertThat(provider.calls.get(1).nanos() - provider.calls.get(0).nanos())
        .isGreaterThan(1_000_000_000);
  }

  @Test
  void silentProvider_timesOutAndIsRetried() throws IOException {
    provider.script =
        call -> {
          new CountDownLatch(provider.calls.size() == 1 ? 1 : 0).await();
          return Reply.of(200);
        };
    start("timeout: 1s");
    gateway.play(agent(1, 0, "a"));
    gateway.client().awaitExported("otlp_http", 1);
    assertThat(delivered()).containsExactly(1L);
  }

  @Test
  void requests_runSideBySide() throws IOException {
    var three = new CountDownLatch(3);
    provider.script =
        call -> {
          three.countDown();
          three.await();
          return Reply.of(200);
        };
    start("concurrency: 3");
    gateway.play(
        LongStream.of(1, 2, 3)
            .mapToObj(i -> chat(i, 0).with("p", "x".repeat(2_000_000)))
            .toArray(TestSpan[]::new));
    gateway.client().awaitExported("otlp_http", 3);
    assertThat(provider.calls).hasSize(3);
  }

  @Test
  void batchThatOvertookAFailingOne_isNotRepeatedAfterARestart() throws IOException {
    provider.script = call -> Reply.of(call.spans().get(0).id() == 1 ? 503 : 200);
    start("");
    gateway.play(agent(1, 0, "stuck"));
    eventually(() -> assertThat(provider.calls).isNotEmpty());
    gateway.play(agent(2, 0, "free").trace(2));
    gateway.client().awaitExported("otlp_http", 1);
    gateway.close();

    provider.script = call -> Reply.of(200);
    gateway.start();
    gateway.client().awaitMetric("exporter_lag_bytes{exporter=\"otlp_http\",signal=\"traces\"}", 0);
    assertThat(delivered()).containsExactly(2L, 1L);
  }

  @Test
  void partialSuccess_isCountedAndNotResent() throws IOException {
    var body = Slice.of("{\"partialSuccess\":{\"rejectedSpans\":\"1\",\"errorMessage\":\"old\"}}");
    provider.script = call -> new Reply(200, Map.of("Content-Type", "application/json"), body);
    start("");
    gateway.play(agent(1, 0, "a"), chat(2, 1), chat(3, 1));
    gateway.client().awaitMetric("spans_rejected_total{exporter=\"otlp_http\"}", 1);
    gateway.client().awaitExported("otlp_http", 2);
    assertThat(provider.calls).hasSize(1);
  }

  @Test
  void halfThatWasAccepted_isNotRepeatedAfterARestart() throws IOException {
    provider.script =
        call -> Reply.of(call.spans().size() > 2 ? 413 : call.spans().get(0).id() == 1 ? 200 : 503);
    start("");
    gateway.play(
        agent(1, 0, "a"), agent(2, 0, "b").trace(2), chat(3, 2).trace(2), chat(4, 2).trace(2));
    eventually(() -> assertThat(provider.calls).hasSizeGreaterThan(2));
    gateway.close();

    provider.script = call -> Reply.of(200);
    gateway.start();
    gateway.client().awaitExported("otlp_http", 2);
    assertThat(delivered()).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void replyThatNeverEnds_isHungUpOn_andRetried() throws Exception {
    try (var server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      gateway =
          new TestGateway(
              folder,
              "exporters: {otlp_http: {endpoint: 'http://127.0.0.1:%d', timeout: 1s}}"
                  .formatted(server.getLocalPort()));
      gateway.play(agent(1, 0, "a"));
      server.setSoTimeout(20_000);
      try (Socket first = server.accept()) {
        first.setSoTimeout(20_000);
        assertThat(first.getInputStream().read()).isEqualTo('P');
        first
            .getOutputStream()
            .write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{".getBytes(UTF_8));
        assertThat(first.getInputStream().readAllBytes()).isNotEmpty();
      }
      try (Socket second = server.accept()) {
        assertThat(second.getInputStream().read()).isEqualTo('P');
        assertThat(gateway.client().metric("spans_exported_total{exporter=\"otlp_http\"}"))
            .isZero();
      }
    }
  }
}
