package dev.turngate.gateway;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.turngate.http.Listener;
import dev.turngate.http.ServerCertificate;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.GrpcServer;
import dev.turngate.testing.Certificate;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a platform team needs to run the gateway: limits, probes, reloads and certificates. */
@Execution(ExecutionMode.CONCURRENT)
class PlatformTest {
  private static final String PORTS =
      "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0', %1$s}, grpc: {endpoint: '127.0.0.1:0', %1$s}}}}\n";
  private static final String LIMITED =
      PORTS.formatted("")
          + """
          auth:
            keys:
              - {key: noisy, project: noisy, scopes: [ingest]}
              - {key: quiet, project: quiet, scopes: [ingest, metrics]}
            projects: {noisy: {rate_limit: {spans_per_second: 2}}}
          """;

  @TempDir Path folder;

  private static byte[] spans(int count) {
    return request(LongStream.rangeClosed(1, count).mapToObj(id -> chat(id, 0)).toList())
        .toByteArray();
  }

  @Test
  void projectOverItsRate_isToldHowLongToWait_andTheOthersAreNot() throws Exception {
    try (var gateway = new TestGateway(folder, LIMITED)) {
      Client noisy = gateway.client().withKey("noisy");
      Client quiet = gateway.client().withKey("quiet");
      assertThat(noisy.post("/v1/traces", Client.PROTO, spans(29)).statusCode()).isEqualTo(200);

      gateway.reload(LIMITED);
      var refused = noisy.post("/v1/traces", Client.PROTO, spans(1));
      assertThat(refused.statusCode()).isEqualTo(429);
      assertThat(refused.headers().firstValue("retry-after")).contains("5");
      assertThat(noisy.postJson("/v1/traces/ingest", "{'data': []}").statusCode()).isEqualTo(503);
      assertThat(quiet.post("/v1/traces", Client.PROTO, spans(100)).statusCode()).isEqualTo(200);
      assertThat(quiet.metric("requests_refused_total{reason=\"rate_limited\"}")).isEqualTo(2);

      gateway.clock.advance(Duration.ofSeconds(5));
      assertThat(noisy.post("/v1/traces", Client.PROTO, spans(1)).statusCode()).isEqualTo(200);
    }
  }

  @Test
  void gatewayBeforeALimitedOne_waitsAsItIsTold_andLosesNothing() throws Exception {
    try (var second = new TestGateway(folder.resolve("second"), LIMITED);
        var first =
            new TestGateway(
                folder.resolve("first"),
                "exporters: {otlp: {endpoint: '%s', tls: {insecure: true}, headers: {x-api-key: noisy}}}"
                    .formatted(second.grpc().getAuthority()))) {
      second.client().withKey("noisy").post("/v1/traces", Client.PROTO, spans(21));
      first.play(agent(1, 0, "a").trace(2));
      eventually(
          () ->
              assertThat(
                      first
                          .client()
                          .json("/v1/admin/status")
                          .at("/exporters/0/last_error")
                          .asText())
                  .contains("RESOURCE_EXHAUSTED", "limit of 2 spans"));

      second.clock.advance(Duration.ofSeconds(1));
      second.client().withKey("quiet").awaitMetric("spans_received_total", 22);
    }
  }

  private static Status.Code health(ManagedChannel channel, String service, List<Long> answers) {
    var method = GrpcServer.method("grpc.health.v1.Health/Check");
    var done = new CompletableFuture<Status>();
    var call = channel.newCall(method, CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(InputStream reply) {
            assertThatCode(
                    () -> answers.add(new Fields(Slice.of(reply.readAllBytes()), 1).number(1)))
                .doesNotThrowAnyException();
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            done.complete(status);
          }
        },
        new Metadata());
    call.request(1);
    call.sendMessage(new ByteArrayInputStream(new ProtoWriter(0).text(1, service).slice().copy()));
    call.halfClose();
    return done.join().getCode();
  }

  @ParameterizedTest
  @CsvSource({"1B, 1", "8TiB, 2"})
  void grpcHealth_needsNoKey_andSaysWhetherSpansWouldBeTaken(String minFreeDisk, long serving)
      throws IOException {
    try (var gateway =
        new TestGateway(folder, LIMITED + "journal: {min_free_disk: " + minFreeDisk + "}")) {
      ManagedChannel channel =
          NettyChannelBuilder.forTarget(gateway.grpc().getAuthority()).usePlaintext().build();
      var answers = new ArrayList<Long>();
      assertThat(health(channel, "", answers)).isEqualTo(Status.Code.OK);
      assertThat(health(channel, "opentelemetry.proto.collector.trace.v1.TraceService", answers))
          .isEqualTo(Status.Code.OK);
      assertThat(health(channel, "other", answers)).isEqualTo(Status.Code.NOT_FOUND);
      assertThat(answers).containsExactly(serving, serving);
      channel.shutdownNow();
    }
  }

  @Test
  void reload_saysWhatIsWrong_andWhatTakesARestart() throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.settings = "processors: {batch: {}}";
      var refused = gateway.client().call("POST", "/v1/admin/reload");
      assertThat(refused.statusCode()).isEqualTo(400);
      assertThat(Client.json(refused).at("/error/message").asText())
          .contains("configuration:3: processors.batch: is not needed");
      assertThat(gateway.client().metric("reload_failures_total")).isEqualTo(1);

      gateway.settings = "turns: {grace: 1s}\nprocessors: {filter: {drop: 'true'}}";
      assertThat(Client.json(gateway.client().call("POST", "/v1/admin/reload")).toString())
          .isEqualTo("{\"needs_restart\":[\"turns\"]}");
      gateway.client().send(chat(1, 0));
      assertThat(gateway.client().metric("spans_filtered_total{processor=\"filter\"}"))
          .isEqualTo(1);
    }
  }

  /** Whether a new connection's server proves that it has the certificate's key. */
  private static boolean presents(URI server, Certificate certificate) throws Exception {
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(certificate.store());
    var context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    try (var socket =
        (SSLSocket) context.getSocketFactory().createSocket(server.getHost(), server.getPort())) {
      socket.startHandshake();
      return true;
    } catch (SSLException e) {
      return false;
    }
  }

  @Test
  void renewedCertificate_isTakenUp_onceItsKeyIsThereToo() throws Exception {
    Certificate old = Certificate.create(folder);
    Path next = Files.createDirectory(folder.resolve("next"));
    Certificate renewed = Certificate.create(next);
    try (var gateway =
        new TestGateway(
            folder,
            PORTS.formatted(
                "tls: {cert_file: '${env:DIR}/cert.pem', key_file: '${env:DIR}/key.pem'}"))) {
      var files = new Listener.Tls(folder.resolve("cert.pem"), folder.resolve("key.pem"));
      Files.copy(renewed.pem(), files.certificates(), StandardCopyOption.REPLACE_EXISTING);
      assertThatIOException()
          .isThrownBy(() -> new ServerCertificate(files))
          .withMessageContaining("is not the key of");
      assertThat(presents(gateway.url("http"), old)).isTrue();

      Files.copy(next.resolve("key.pem"), files.key(), StandardCopyOption.REPLACE_EXISTING);
      eventually(
          () ->
              assertThat(
                      presents(gateway.url("http"), renewed) && presents(gateway.grpc(), renewed))
                  .isTrue());
      assertThat(presents(gateway.url("http"), old)).isFalse();

      try (var before =
          new TestGateway(
              next,
              "exporters: {otlp: {endpoint: '%s', tls: {ca_file: '%s'}}}"
                  .formatted(gateway.grpc().getAuthority(), renewed.pem()))) {
        before.play(agent(1, 0, "a"));
        before.client().awaitExported("otlp", 1);
      }
    }
  }
}
