package dev.turngate.gateway;

import static dev.turngate.testing.Client.JSON;
import static dev.turngate.testing.Client.PROTO;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.util.JsonFormat;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.ArrayValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReceiveTest {
  private static final String TRACES = "/v1/traces";

  @TempDir Path folder;
  TestGateway gateway;
  Client client;

  @BeforeEach
  void start() throws IOException {
    gateway =
        new TestGateway(
            folder,
            "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0', read_timeout: 2s}}}}");
    client = gateway.client();
  }

  @AfterEach
  void stop() {
    client.awaitMetric("requests_in_flight_bytes", 0);
    gateway.close();
  }

  private static byte[] encoded(String type, TestSpan... spans) throws IOException {
    return type.equals(PROTO)
        ? request(spans).toByteArray()
        : JsonFormat.printer().print(request(spans)).getBytes(UTF_8);
  }

  private static byte[] compressed(String coding, byte[] body) throws IOException {
    var gzipped = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(gzipped)) {
      out.write(body);
    }
    return coding.equals("gzip")
        ? gzipped.toByteArray()
        : coding.equals("zstd") ? Zstd.compress(body) : body;
  }

  /** The message of a {@code google.rpc.Status} in the reply's own encoding. */
  private static String cause(HttpResponse<byte[]> reply) throws IOException {
    return reply.headers().firstValue("content-type").orElseThrow().equals(PROTO)
        ? UnknownFieldSet.parseFrom(reply.body())
            .getField(2)
            .getLengthDelimitedList()
            .get(0)
            .toStringUtf8()
        : Client.json(reply).get("message").asText();
  }

  @ParameterizedTest
  @CsvSource({
    PROTO + ",identity",
    PROTO + ",gzip",
    PROTO + ",zstd",
    JSON + ",identity",
    JSON + ",gzip",
    JSON + ",zstd"
  })
  void everyEncoding_isAcknowledgedInKind(String type, String coding) throws IOException {
    byte[] body = compressed(coding, encoded(type, agent(1, 0, "a")));
    var reply = client.post(TRACES, type + "; charset=utf-8", body, "Content-Encoding", coding);
    assertThat(reply.statusCode()).isEqualTo(200);
    assertThat(reply.headers().firstValue("content-type")).hasValue(type);
    assertThat(new String(reply.body(), UTF_8)).isEqualTo(type.equals(JSON) ? "{}" : "");
    assertThat(client.metric("spans_received_total")).isEqualTo(1);
    assertThat(client.post(TRACES, type, new byte[0]).statusCode()).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({
    PROTO + ",identity,invalid protobuf at byte",
    JSON + ",identity,invalid JSON at line 1",
    PROTO + ",gzip,not valid gzip",
    JSON + ",zstd,not valid zstd",
    PROTO + ",br,Content-Encoding must be"
  })
  void undecodableBody_is400WithTheCause(String type, String coding, String cause)
      throws IOException {
    var reply =
        client.post(TRACES, type, "not a request".getBytes(UTF_8), "Content-Encoding", coding);
    assertThat(reply.statusCode()).isEqualTo(400);
    assertThat(reply.headers().firstValue("content-type")).hasValue(type);
    assertThat(cause(reply)).contains(cause);
    assertThat(client.metric("requests_refused_total{reason=\"malformed\"}")).isEqualTo(1);
  }

  @Test
  void wrongTypeMethodOrPath_hasItsOwnStatus() {
    assertThat(client.post(TRACES, "text/plain", new byte[1]).statusCode()).isEqualTo(415);
    assertThat(client.get(TRACES).statusCode()).isEqualTo(405);
    assertThat(client.post("/v1/trace", PROTO, new byte[1]).statusCode()).isEqualTo(404);
    assertThat(client.get("/healthz").statusCode()).isEqualTo(200);
    assertThat(client.get("/readyz").statusCode()).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {PROTO, JSON})
  void impossibleIds_arePartialSuccess_andTheirNeighboursAreKept(String type) throws IOException {
    TestSpan shortTrace = chat(3, 1);
    shortTrace.proto().setTraceId(ByteString.copyFromUtf8("short"));
    TestSpan shortParent = chat(4, 1);
    shortParent.proto().setParentSpanId(ByteString.copyFromUtf8("short"));
    var reply =
        client.post(
            TRACES,
            type,
            encoded(
                type,
                agent(1, 0, "a").session("s"),
                chat(0, 1),
                shortTrace,
                shortParent,
                chat(5, 1).trace(0)));

    var response = ExportTraceServiceResponse.newBuilder();
    if (type.equals(JSON)) {
      JsonFormat.parser().merge(new String(reply.body(), UTF_8), response);
    } else {
      response.mergeFrom(reply.body());
    }
    assertThat(reply.statusCode()).isEqualTo(200);
    assertThat(response.getPartialSuccess().getRejectedSpans()).isEqualTo(4);
    assertThat(response.getPartialSuccess().getErrorMessage()).contains("span 2 ", "span id");
    gateway.closeTurns();
    client.awaitExported("sessions", 1);
    assertThat(client.metric("spans_refused_total{reason=\"invalid_id\"}")).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {PROTO, JSON})
  void invalidUtf8AndNul_areReplaced(String type) throws IOException {
    String sent = new String(encoded(type, agent(1, 0, "aXbYc").session("s")), ISO_8859_1);
    byte[] damaged = sent.replace("aXbYc", "a\u00ffb\0c").getBytes(ISO_8859_1);
    assertThat(client.post(TRACES, type, damaged).statusCode()).isEqualTo(200);
    gateway.closeTurns();
    client.awaitExported("sessions", 1);
    Seen span = client.spans("s").get(0);
    assertThat(span.attributes()).containsEntry("gen_ai.agent.name", "a�b�c");
  }

  @ParameterizedTest
  @ValueSource(strings = {PROTO, JSON})
  void nesting_isRefusedPastTheLimit(String type) throws IOException {
    assertThat(client.post(TRACES, type, encoded(type, nested(47))).statusCode()).isEqualTo(200);
    var reply = client.post(TRACES, type, encoded(type, nested(48)));
    assertThat(reply.statusCode()).isEqualTo(400);
    assertThat(cause(reply)).contains("limit of 100");
  }

  private static TestSpan nested(int lists) {
    AnyValue value = AnyValue.newBuilder().setIntValue(1).build();
    for (int i = 0; i < lists; i++) {
      value = AnyValue.newBuilder().setArrayValue(ArrayValue.newBuilder().addValues(value)).build();
    }
    return chat(1, 0).with("deep", value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"identity", "gzip", "zstd"})
  void over64MiB_is413(String coding) throws IOException {
    byte[] body = compressed(coding, new byte[(64 << 20) + 1]);
    assertThat(client.post(TRACES, PROTO, body, "Content-Encoding", coding).statusCode())
        .isEqualTo(413);
    client.send(agent(1, 0, "a"));
  }

  @Test
  void largeResourceRepeatedForManyTraces_is413() throws IOException {
    var request =
        request(LongStream.range(1, 400).mapToObj(i -> chat(1, 0).trace(i)).toList()).toBuilder();
    request
        .getResourceSpansBuilder(0)
        .getResourceBuilder()
        .addAttributes(TestSpan.attribute("k", "x".repeat(500_000)));
    var reply = client.post(TRACES, PROTO, request.build().toByteArray());
    assertThat(reply.statusCode()).isEqualTo(413);
    assertThat(cause(reply)).contains("repeated for each trace");
  }

  private static String head(long length, String more) {
    return "POST /v1/traces HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: %d\r\n%s\r\n"
        .formatted(length, more);
  }

  /** Sends everything before it reads anything, as simple clients do. */
  private String exchange(String requests) throws IOException {
    try (var socket = new Socket(client.url().getHost(), client.url().getPort())) {
      socket.getOutputStream().write(requests.getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }

  @Test
  void slowBody_timesOut() throws IOException {
    assertThat(exchange(head(100, "") + "{")).startsWith("HTTP/1.1 408");
  }

  @Test
  void refusal_reachesAClientThatIsStillSending() throws IOException {
    String body = " ".repeat((64 << 20) + 1);
    assertThat(exchange(head(body.length(), "Connection: close\r\n") + body))
        .startsWith("HTTP/1.1 413");
    assertThat(exchange(head(1L << 40, "Expect: 100-continue\r\n"))).startsWith("HTTP/1.1 413");
  }

  @Test
  void pipelinedRequests_areAnsweredInOrder() throws IOException {
    String replies =
        exchange(
            head(2, "Expect: 100-continue\r\n")
                + "{}"
                + head(1, "")
                + "["
                + head(2, "Connection: close\r\n")
                + "{}");
    assertThat(replies)
        .containsSubsequence("HTTP/1.1 100", "HTTP/1.1 200", "HTTP/1.1 400", "HTTP/1.1 200");
  }

  @Test
  void whatIsNotHttp_is400OrClosed() throws IOException {
    assertThat(exchange(head(2, "Content-Length: x\r\n") + "{}")).startsWith("HTTP/1.1 400");
    assertThat(exchange("\u0016\u0003\u0001 hello\r\n\r\n")).startsWith("HTTP/1.1 400");
  }

  @Test
  void resourceThatLeavesNoRoomForSpans_is413() throws IOException {
    var request = request(chat(1, 0)).toBuilder();
    request
        .getResourceSpansBuilder(0)
        .getResourceBuilder()
        .addAttributes(TestSpan.attribute("k", "x".repeat(1 << 20)));
    assertThat(cause(client.post(TRACES, PROTO, request.build().toByteArray())))
        .contains("over 512 KiB");
  }
}
