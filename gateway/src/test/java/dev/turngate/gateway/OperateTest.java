package dev.turngate.gateway;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turngate.otlp.Slice;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperateTest {
  private static final String ADMIN = "/v1/admin/exporters/otlp_http";

  @TempDir Path folder;
  Provider provider;
  TestGateway gateway;
  Client client;

  @BeforeEach
  void startProvider() throws IOException {
    provider = new Provider();
  }

  private String exporter(String more) {
    return "otlp_http: {endpoint: '%s', retry_on_failure: {initial_interval: 10ms, max_interval: 50ms}, %s}"
        .formatted(provider.url(), more);
  }

  private void start(String settings) throws IOException {
    gateway = new TestGateway(folder, settings);
    client = gateway.client();
  }

  @AfterEach
  void stop() {
    gateway.close();
    provider.close();
  }

  private static TestSpan bulky(long trace) {
    byte[] noise = new byte[100_000];
    new Random(trace).nextBytes(noise);
    return agent(1, 0, "a").trace(trace).with("noise", HexFormat.of().formatHex(noise));
  }

  private int offer(TestSpan span) {
    return client.post("/v1/traces", Client.PROTO, request(span).toByteArray()).statusCode();
  }

  @Test
  void reload_swapsRoutesExportersAndKeys_withABacklogUnderTheNewPrivacy() throws Exception {
    provider.script = call -> Provider.Reply.of(call.headers().containsKey("x-key") ? 200 : 401);
    start("exporters: {%s}".formatted(exporter("")));
    gateway.play(agent(1, 0, "a").with("prompt", "x"));
    client.send(chat(2, 1).trace(2));

    gateway.reload(
        "exporters: {sessions: {}, %s}\nroutes: [{content: drop, to: [otlp_http, sessions]}]"
            .formatted(exporter("headers: {x-key: k}")));
    gateway.store(agent(1, 0, "b").trace(2).session("s"));
    client.awaitExported("otlp_http", 3);
    assertThat(provider.spans())
        .hasSize(3)
        .noneMatch(span -> span.attributes().containsKey("prompt"));
    assertThat(client.spans("s")).hasSize(2);

    gateway.reload("auth: {keys: [{key: k, scopes: [admin]}]}");
    assertThat(client.get(SESSIONS).statusCode()).isEqualTo(401);
    assertThat(client.withKey("k").json("/v1/admin/status").findValuesAsText("name"))
        .containsExactly("sessions");
  }

  @Test
  void reloadThatCannotStartAnExporter_changesNothing() throws Exception {
    start("exporters: {%s}".formatted(exporter("")));
    assertThatThrownBy(
            () ->
                gateway.reload(
                    "exporters: {%s, file: {path: '${env:DIR}'}}"
                        .formatted(exporter("concurrency: 1"))))
        .isInstanceOf(IOException.class);

    gateway.play(agent(1, 0, "a"));
    client.awaitExported("otlp_http", 1);
    client.awaitMetric("exporter_lag_bytes{exporter=\"otlp_http\",signal=\"traces\"}", 0);
  }

  @Test
  void fullJournal_refuses_namesTheExporter_startsAgain_andRecoversWhenItsBacklogIsDropped()
      throws IOException {
    provider.script = call -> Provider.Reply.of(503);
    start("journal: {max_size: 1MiB}\nexporters: {sessions: {}, %s}".formatted(exporter("")));
    var sent = new AtomicLong();
    eventually(
        () -> {
          sent.addAndGet(offer(bulky(sent.get() + 1)) == 200 ? 1 : 0);
          gateway.closeTurns();
          assertThat(client.json("/v1/admin/status").at("/disk/used_bytes/turns").asLong())
              .isGreaterThan(1 << 20);
        });
    client.awaitStored();
    gateway.close();
    gateway.start();
    client = gateway.client();

    assertThat(offer(bulky(99))).isEqualTo(503);
    assertThat(client.get("/readyz").statusCode()).isEqualTo(503);
    eventually(
        () ->
            assertThat(new String(client.get("/metrics").body(), UTF_8))
                .contains(
                    "blocking{exporter=\"otlp_http\"} 1", "blocking{exporter=\"sessions\"} 0"));
    assertThat(client.json("/v1/admin/status").at("/exporters/1/last_error").asText())
        .contains("HTTP 503");

    assertThat(Client.json(client.call("DELETE", ADMIN + "/backlog")).get("count").asLong())
        .isEqualTo(sent.get());
    assertThat(client.metric("spans_dropped_total{exporter=\"otlp_http\"}"))
        .isEqualTo(sent.doubleValue());
    provider.script = call -> Provider.Reply.of(200);
    eventually(
        () -> {
          gateway.pass(Duration.ofSeconds(1));
          assertThat(offer(agent(1, 0, "a").trace(100))).isEqualTo(200);
        });
    gateway.settle();
    eventually(() -> assertThat(provider.spans()).extracting(Seen::trace).containsExactly(100L));
    assertThat(client.all(SESSIONS)).hasSize(sent.intValue() + 1);
  }

  @Test
  void exporterThatSkips_losesItsOldest_counted() throws IOException {
    provider.script = call -> Provider.Reply.of(503);
    start("journal: {max_size: 4MiB}\nexporters: {%s}".formatted(exporter("when_full: skip")));
    for (int trace = 1; trace <= 40; trace++) {
      TestSpan span = bulky(trace);
      eventually(() -> assertThat(offer(span)).isEqualTo(200));
      gateway.closeTurns();
    }
    eventually(
        () ->
            assertThat(client.metric("spans_dropped_total{exporter=\"otlp_http\"}")).isPositive());
    provider.script = call -> Provider.Reply.of(200);

    eventually(
        () ->
            assertThat(
                    client.metric("spans_dropped_total{exporter=\"otlp_http\"}")
                        + provider.spans().size())
                .isEqualTo(40));
    assertThat(provider.spans()).extracting(Seen::trace).contains(38L, 39L, 40L).doesNotContain(1L);
  }

  @Test
  void growingBacklog_isForecast() throws IOException {
    provider.script = call -> Provider.Reply.of(503);
    start("journal: {max_size: 10MB}\nexporters: {%s}".formatted(exporter("")));
    var trace = new AtomicLong();
    eventually(
        () -> {
          client.send(bulky(trace.incrementAndGet()));
          gateway.pass(Duration.ofSeconds(20));
          Thread.sleep(400);
          // About 100 KB in 20 s, into 10 MB.
          assertThat(client.metric("journal_time_left_seconds")).isBetween(1000.0, 3000.0);
        });
  }

  @Test
  void parkedSpans_areListed_andResentOnceTheProviderTakesThem() throws IOException {
    provider.script =
        call ->
            Provider.Reply.of(call.spans().stream().anyMatch(span -> span.id() > 1) ? 400 : 200);
    start("exporters: {%s}".formatted(exporter("")));
    gateway.play(agent(1, 0, "a"), chat(2, 1), chat(3, 1));
    client.awaitMetric("exporter_parked{exporter=\"otlp_http\"}", 2);
    assertThat(client.json(ADMIN + "/parked").findValuesAsText("span_id"))
        .containsExactly("%016x".formatted(2), "%016x".formatted(3));

    provider.script = call -> Provider.Reply.of(503);
    assertThat(
            Client.json(client.call("POST", ADMIN + "/parked/resend"))
                .at("/error/message")
                .asText())
        .isEqualTo("2 stay parked: HTTP 503");
    provider.script = call -> Provider.Reply.of(call.spans().get(0).id() == 3 ? 400 : 200);
    assertThat(Client.json(client.call("POST", ADMIN + "/parked/resend")).toString())
        .isEqualTo("{\"count\":1,\"left\":1}");
    assertThat(provider.spans()).extracting(Seen::id).containsExactly(1L, 2L);

    gateway.close();
    gateway.start();
    assertThat(Client.json(gateway.client().call("DELETE", ADMIN + "/parked")).get("count").asInt())
        .isEqualTo(1);
  }

  @Test
  void backupUnderLoad_restoresAllThatWasAcknowledgedBeforeIt() throws Exception {
    provider.script = call -> Provider.Reply.of(503);
    String settings =
        "turns: {grace: 1s, late_window: 0}\nexporters: {sessions: {}, %s}".formatted(exporter(""));
    start(settings);
    var acknowledged = new AtomicLong();
    var load =
        CompletableFuture.runAsync(
            () -> {
              for (long trace = 1; trace <= 150; trace++) {
                client.send(
                    agent(1, 0, "a").trace(trace).session("s"),
                    chat(2, 1).trace(trace).usage(1, 1));
                acknowledged.set(trace);
                gateway.clock.advance(Duration.ofMillis(300));
              }
            });
    eventually(() -> assertThat(acknowledged.get()).isGreaterThan(60));
    long before = acknowledged.get();
    Path zip = Files.write(folder.resolve("backup.zip"), client.get("/v1/admin/backup").body());
    load.join();
    gateway.close();

    assertThatThrownBy(() -> Backup.restore(zip, folder.resolve("data")))
        .hasMessageContaining("not empty");
    Backup.restore(zip, folder.resolve("elsewhere/data"));
    provider.script = call -> Provider.Reply.of(200);
    gateway = new TestGateway(folder.resolve("elsewhere"), settings);
    eventually(
        () -> {
          gateway.settle();
          assertThat(gateway.client().spans("s"))
              .filteredOn(span -> span.trace() <= before)
              .hasSize(2 * (int) before);
          assertThat(provider.spans())
              .filteredOn(span -> span.trace() <= before)
              .hasSize(2 * (int) before);
        });
  }

  @Test
  void proxy_getsTheRequestAndItsPassword() throws IOException {
    start(
        "exporters: {otlp_http: {endpoint: 'http://localhost:1', proxy_url: 'http://ann:pw@127.0.0.1:%d'}}"
            .formatted(provider.port()));
    gateway.play(agent(1, 0, "a"));
    client.awaitExported("otlp_http", 1);

    assertThat(provider.accepted.get(0).path()).isEqualTo("http://localhost:1/v1/traces");
    assertThat(provider.accepted.get(0).headers().getFirst("Proxy-Authorization"))
        .isEqualTo("Basic YW5uOnB3");
  }

  @Test
  void providerThatQuotesOurKey_doesNotGetItIntoTheStatus() throws IOException {
    provider.script =
        call ->
            new Provider.Reply(
                200,
                Map.of("Content-Type", Client.JSON),
                Slice.of(
                    "{\"partialSuccess\":{\"rejectedSpans\":1,\"errorMessage\":\"hunter2 is over quota\"}}"));
    start("exporters: {%s}".formatted(exporter("headers: {authorization: Bearer hunter2}")));
    gateway.play(agent(1, 0, "a"));

    eventually(
        () ->
            assertThat(client.json("/v1/admin/status").toString())
                .contains("is over quota")
                .doesNotContain("hunter2"));
  }
}
