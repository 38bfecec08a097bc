package dev.turngate.receive;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Signal;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A sender that is set up wrongly is told the cause, and the operator sees it on the Arrivals page.
 */
class MistakesTest {
  @TempDir Path folder;
  TestGateway gateway;
  Client client;

  @BeforeEach
  void start() throws IOException {
    gateway =
        new TestGateway(
            folder,
            "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}, grpc: {endpoint: '127.0.0.1:0'}}}}");
    client = gateway.client();
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  private void assertShown(int status, String cause) {
    JsonNode shown = client.json("/v1/dashboard/arrivals").at("/refusals/0");
    assertThat(shown.path("status").asInt()).isEqualTo(status);
    assertThat(shown.path("cause").asText()).contains(cause);
  }

  private void assertRefused(HttpResponse<byte[]> reply, int status, String reason, String cause) {
    assertThat(reply.statusCode()).isEqualTo(status);
    assertThat(new String(reply.body(), UTF_8).replace("\\", "")).contains(cause);
    assertThat(client.metric("requests_refused_total{reason=\"" + reason + "\"}")).isEqualTo(1);
    assertShown(status, cause);
  }

  @Test
  void postToTheBaseUrl() {
    assertRefused(
        client.post("/", Client.PROTO, request(agent(1, 0, "a")).toByteArray()),
        404,
        "not_found",
        "traces go to /v1/traces, not to /");
    assertThat(client.get("/").statusCode()).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"spans\": [{\"name\": \"a\"}]} | it has \"spans\" and nothing under resourceSpans[].scopeSpans[].spans[]",
        "{\"resourceSpans\": [{\"spans\": [{}]}]} | it has \"spans\"",
        "{\"traceId\": \"ab\", \"name\": \"a\"} | it has \"traceId\"",
        "{\"resourceLogs\": [{}]} | which go to /v1/logs",
        "{\"data\": [{}]} | /v1/traces/ingest"
      })
  void jsonOfAnotherShape(String body, String cause) {
    assertRefused(
        client.post("/v1/traces", Client.JSON, body.getBytes(UTF_8)), 400, "malformed", cause);
  }

  @Test
  void protobufOfAnotherShape() {
    assertRefused(
        client.post("/v1/traces", Client.PROTO, new ProtoWriter(0).text(5, "a").slice().copy()),
        400,
        "malformed",
        "not an OTLP export request");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{\"resourceSpans\": []}",
        "{\"resourceSpans\": [{\"resource\": {\"new\": 1}, \"scopeSpans\": [{\"spans\": []}]}]}"
      })
  void emptyRequest_isNoMistake(String body) {
    assertThat(client.post("/v1/traces", Client.JSON, body.getBytes(UTF_8)).statusCode())
        .isEqualTo(200);
  }

  @Test
  void spansWithBadIds() {
    client.post("/v1/traces", Client.PROTO, request(agent(1, 0, "a"), chat(0, 1)).toByteArray());
    client.post("/v1/traces", Client.PROTO, request(chat(0, 1)).toByteArray());
    assertShown(200, "its span id is not 8 bytes");
    assertThat(client.json("/v1/dashboard/arrivals").at("/refusals/0/count").asInt()).isEqualTo(2);
  }

  @Test
  void httpToTheGrpcPort() {
    byte[] body = request(agent(1, 0, "a").with("prompt", "x".repeat(1 << 20))).toByteArray();
    assertRefused(
        new Client(URI.create("http://" + gateway.grpc().getAuthority()))
            .post("/v1/traces", Client.PROTO, body),
        400,
        "wrong_protocol",
        "this is the OTLP/gRPC port");
  }

  @Test
  void grpcToTheHttpPort() {
    ManagedChannel channel =
        NettyChannelBuilder.forAddress("127.0.0.1", client.url().getPort()).usePlaintext().build();
    try {
      assertThatThrownBy(
              () ->
                  ClientCalls.blockingUnaryCall(
                      channel,
                      GrpcServer.export(Signal.TRACES),
                      CallOptions.DEFAULT,
                      new ByteArrayInputStream(request(agent(1, 0, "a")).toByteArray())))
          .hasMessageContaining("UNIMPLEMENTED: this is the OTLP/HTTP port");
    } finally {
      channel.shutdownNow();
    }
    assertThat(client.metric("requests_refused_total{reason=\"wrong_protocol\"}")).isEqualTo(1);
    assertShown(400, "the exporter sends gRPC");
  }
}
