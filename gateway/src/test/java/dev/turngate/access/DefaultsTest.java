package dev.turngate.access;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.chat;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.config.KeyFile;
import dev.turngate.testing.Certificate;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.exporter.otlp.trace.OtlpGrpcSpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What protects a gateway that has no keys in its configuration. */
class DefaultsTest {
  static final String EVERYWHERE =
      "receivers: {otlp: {protocols: {http: {endpoint: '0.0.0.0:0'}}}}\n";

  @TempDir Path folder;

  /** The JDK's client will not set these headers. Returns the reply's head. */
  private static String ask(TestGateway gateway, String line, String... headers)
      throws IOException {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), gateway.url("http").getPort())) {
      String request =
          line
              + " HTTP/1.1\r\nContent-Type: application/x-protobuf\r\nConnection: close\r\n"
              + String.join("\r\n", headers)
              + "\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(US_ASCII));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII))
          .lines()
          .takeWhile(each -> !each.isEmpty())
          .collect(Collectors.joining("\n"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "GET /v1/agents/sessions, localhost:1, '', 200",
    "GET /v1/agents/sessions, '[::1]:1', 'http://[::1]:1', 200",
    "GET /v1/agents/sessions, localhost.example.com, '', 403",
    "GET /metrics, rebound.example, '', 403",
    "GET /v1/agents/sessions, localhost:1, http://localhost:2, 403",
    "DELETE /v1/agents/sessions/s, localhost, null, 403",
    "POST /v1/traces, host.docker.internal:1, '', 200",
    "POST /v1/traces, rebound.example, http://rebound.example, 403",
    "POST /v1/traces, localhost, https://other.example, 403",
    "GET /v1/agents/sessions, Traces.example.com, '', 200",
    "POST /v1/traces, localhost, https://traces.example.com, 200",
    "OPTIONS /v1/traces, localhost, https://other.example, 403"
  })
  void anotherWebsite_canNeitherReadNorWrite(String line, String host, String origin, int status)
      throws IOException {
    try (var gateway = new TestGateway(folder, "auth: {allowed_hosts: [traces.example.com]}")) {
      assertThat(ask(gateway, line, "Host: " + host, "Origin: " + origin))
          .startsWith("HTTP/1.1 " + status)
          .doesNotContain("access-control");
    }
  }

  @Test
  void cors_letsInTheListedOriginAlone() throws IOException {
    try (var gateway = new TestGateway(folder, "auth: {cors_origins: ['https://app.example']}")) {
      String allowed = "access-control-allow-origin: https://app.example";
      assertThat(
              ask(
                  gateway,
                  "OPTIONS /v1/traces",
                  "Origin: https://app.example",
                  "Access-Control-Request-Method: POST"))
          .contains(allowed, "authorization");
      assertThat(ask(gateway, "POST /v1/traces", "Host: localhost", "Origin: https://app.example"))
          .startsWith("HTTP/1.1 200")
          .contains(allowed);
      assertThat(
              ask(gateway, "POST /v1/traces", "Host: localhost", "Origin: https://other.example"))
          .startsWith("HTTP/1.1 403")
          .doesNotContain("access-control");
    }
  }

  @Test
  void otherAddress_makesTwoKeysOnce_andStaysShutWithoutThem() throws IOException {
    KeyFile file = KeyFile.in(folder.resolve("data"));
    new TestGateway(folder, EVERYWHERE).close();
    List<ApiKey> keys = file.read();
    try (var gateway = new TestGateway(folder, EVERYWHERE)) {
      var client = new Client(URI.create("http://127.0.0.1:" + gateway.url("http").getPort()));
      assertThat(file.read()).isEqualTo(keys).hasSize(2);
      assertThat(client.get(SESSIONS).statusCode()).isEqualTo(401);
      client.withKey(keys.get(0).secret()).send(chat(1, 0));
      assertThat(client.withKey(keys.get(0).secret()).get(SESSIONS).statusCode()).isEqualTo(403);
      assertThat(client.withKey(keys.get(1).secret()).get(SESSIONS).statusCode()).isEqualTo(200);

      Files.delete(file.path());
      eventually(
          () ->
              assertThat(client.withKey(keys.get(1).secret()).get(SESSIONS).statusCode())
                  .isEqualTo(401));
      assertThat(client.get(SESSIONS).statusCode()).isEqualTo(401);
    }
  }

  @Test
  void open_takesSpansUnderAnyName_butReadsOnlyUnderKnownOnes() throws IOException {
    try (var gateway = new TestGateway(folder, "auth: {open: true}")) {
      assertThat(ask(gateway, "POST /v1/traces", "Host: turngate:4318")).startsWith("HTTP/1.1 200");
      assertThat(ask(gateway, "POST /v1/traces", "Host: a.example", "Origin: http://a.example"))
          .startsWith("HTTP/1.1 403");
      assertThat(ask(gateway, "GET " + SESSIONS, "Host: a.example")).startsWith("HTTP/1.1 403");
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void files_areTheOwnersAlone_evenInAFolderThatOthersCanRead() throws IOException {
    Path data = Files.createDirectory(folder.resolve("data"));
    try (var gateway =
        new TestGateway(
            folder, "exporters: {sessions: {}, file: {path: '${env:DIR}/data/out/t.jsonl'}}")) {
      gateway.store(chat(1, 0));
      KeyFile.in(data).add(List.of(ApiKey.generate(new Grant(List.of("p"), Set.of(Scope.INGEST)))));
      try (var files = Files.walk(data)) {
        assertThat(files.skip(1).filter(file -> !file.toString().endsWith(".tmp")))
            .hasSizeGreaterThan(10)
            .allSatisfy(
                file ->
                    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .as("%s", file)
                        .endsWith("------"));
      }
    }
  }

  @Test
  void apiAndMetrics_canListenApart() throws IOException {
    try (var gateway =
        new TestGateway(
            folder, "api: {endpoint: '127.0.0.1:0'}\nmetrics: {endpoint: '127.0.0.1:0'}")) {
      Map<String, String> homes =
          Map.of(SESSIONS, "api", "/", "api", "/metrics", "metrics", "/v1/traces", "http");
      for (String listener : List.of("http", "api", "metrics")) {
        var client = new Client(gateway.url(listener));
        assertThat(client.get("/readyz").statusCode()).isEqualTo(200);
        homes.forEach(
            (path, home) ->
                assertThat(client.get(path).statusCode() != 404)
                    .as(listener + path)
                    .isEqualTo(home.equals(listener)));
      }
    }
  }

  @Test
  void tls_servesHttpAndGrpc() throws Exception {
    var certificate = Certificate.create(folder);
    String tls =
        "{endpoint: '127.0.0.1:0', tls: {cert_file: '${env:DIR}/cert.pem', key_file: '${env:DIR}/key.pem'}}";
    try (var gateway =
        new TestGateway(
            folder,
            "metrics: {endpoint: '127.0.0.1:0'}\nreceivers: {otlp: {protocols: {http: %1$s, grpc: %1$s}}}"
                .formatted(tls))) {
      byte[] trusted = Files.readAllBytes(certificate.pem());
      var http =
          OtlpHttpSpanExporter.builder()
              .setEndpoint(gateway.url("http") + "/v1/traces")
              .setTrustedCertificates(trusted)
              .build();
      var grpc =
          OtlpGrpcSpanExporter.builder()
              .setEndpoint("https://" + gateway.grpc().getAuthority())
              .setTrustedCertificates(trusted)
              .build();
      try (var tracers =
          SdkTracerProvider.builder()
              .addSpanProcessor(SimpleSpanProcessor.create(http))
              .addSpanProcessor(SimpleSpanProcessor.create(grpc))
              .build()) {
        tracers.get("test").spanBuilder("work").startSpan().end();
      }

      assertThat(gateway.url("http")).hasScheme("https");
      assertThat(new Client(gateway.url("metrics")).metric("spans_received_total")).isEqualTo(2);
    }
  }
}
