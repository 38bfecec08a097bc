package dev.turngate.access;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.api.ApiTest;
import dev.turngate.api.Operation;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import io.opentelemetry.exporter.otlp.trace.OtlpGrpcSpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeysTest {
  static final String KEYS =
      """
      receivers: {otlp: {protocols: {http: {endpoint: "127.0.0.1:0"}, grpc: {endpoint: "127.0.0.1:0"}}}}
      exporters: {sessions: {}, otlp_http: {endpoint: "http://127.0.0.1:1"}}
      routes: [{to: [sessions]}, {when: "false", to: [otlp_http]}]
      auth:
        projects: {vault: {trace_export: false}}
        keys:
          - {key: ingest, project: shop, scopes: [ingest]}
          - {key: api.traces.read, project: shop, scopes: [api.traces.read]}
          - {key: api.agents.read, project: shop, scopes: [api.agents.read]}
          - {key: api.agents.write, project: shop, scopes: [api.agents.write]}
          - {key: metrics, scopes: [metrics]}
          - {key: admin, scopes: [admin]}
          - {key: rival, project: vault, scopes: [ingest, api.agents.read, api.agents.write]}
          - {key: both, project: [shop, vault], scopes: [api.agents.read]}
      """;

  private static final Map<String, String> BODIES =
      Map.of("/v1/traces/ingest", "{\"data\":[]}", "/v1/erasures", "{\"user\":\"ann\"}");

  record Target(String method, String path, Scope scope) {}

  @TempDir Path folder;
  TestGateway gateway;
  Client client;

  @BeforeEach
  void start() throws IOException {
    gateway = new TestGateway(folder, KEYS);
    gateway.operator = each -> each.withKey("metrics");
    client = gateway.client();
    client
        .withKey("ingest")
        .send(
            agent(1, 0, "lead")
                .session("s")
                .with("user.id", "ann")
                .said("hidden question", "hidden answer iVBORw0KGgo" + "A".repeat(40)),
            agent(2, 1, "hidden"));
    gateway.settle();
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  static List<Target> targets() {
    var targets = new ArrayList<Target>(List.of(new Target("GET", "/metrics", Scope.METRICS)));
    for (String path :
        List.of(
            "/v1/traces",
            "/v1/traces/ingest",
            "/v1/logs",
            "/v1/metrics",
            "/api/public/otel/v1/traces",
            "/otel/v1/traces")) {
      targets.add(new Target("POST", path, Scope.INGEST));
    }
    String turn = "turn_%032x".formatted(1);
    for (Operation operation : ApiTest.operations()) {
      String path =
          operation
              .path()
              .replace("{session_id}", "s")
              .replace("{image}", "1")
              .replace("/find", "/find?failed=true")
              .replace("{exporter}", "otlp_http")
              .replace("{subagent_id}/turns/{turn_id}", "hidden/turns/%s_%016x".formatted(turn, 2))
              .replace("{subagent_id}", "hidden")
              .replace("{turn_id}", turn)
              .replace("{span_id}", "%016x".formatted(1));
      targets.add(new Target(operation.method(), path, operation.scope()));
    }
    targets.sort(
        Comparator.comparing(
            target ->
                target.path().equals("/v1/erasures")
                    ? 2
                    : target.method().equals("DELETE") ? 1 : 0));
    return targets;
  }

  private static HttpResponse<byte[]> open(Target target, Client caller) {
    return target.method().equals("POST")
        ? caller.post(
            target.path(), Client.JSON, BODIES.getOrDefault(target.path(), "{}").getBytes(UTF_8))
        : caller.call(target.method(), target.path());
  }

  @Test
  void everyEndpoint_takesItsScope_andNoOther() {
    for (Target target : targets()) {
      assertThat(open(target, client).statusCode()).as("%s", target).isEqualTo(401);
      assertThat(open(target, client.withKey("guess")).statusCode())
          .as("%s", target)
          .isEqualTo(401);
      for (Scope scope : Scope.values()) {
        boolean allowed =
            scope == target.scope()
                || (scope == Scope.AGENTS_READ && target.scope() == Scope.TRACES_READ);
        if (!allowed
            || !target.path().matches(".*(/events|/dashboard/turns)")) { // These never end.
          assertThat(open(target, client.withKey(scope.toString())).statusCode())
              .as("%s with %s", target, scope)
              .isEqualTo(allowed ? 200 : 403);
        }
      }
    }
    for (String path : List.of("/healthz", "/readyz", "/", "/openapi.yaml")) {
      assertThat(client.get(path).statusCode()).as(path).isEqualTo(200);
    }
  }

  @Test
  void anotherProjectsKey_learnsNothingAnywhere() {
    client.withKey("ingest").post("/v1/hidden", Client.JSON, new byte[0]);
    client.post("/v1/hidden", Client.JSON, new byte[0]);
    for (Target target : targets()) {
      if (target.scope() != Scope.INGEST
          && target.scope() != Scope.METRICS
          && !target.path().endsWith("/dashboard/turns")) {
        var reply = open(target, client.withKey("rival"));
        int expected =
            target.scope() == Scope.TRACES_READ || target.scope() == Scope.ADMIN
                ? 403
                : target.path().contains("/sessions/s") ? 404 : 200;
        assertThat(reply.statusCode()).as("%s", target).isEqualTo(expected);
        assertThat(new String(reply.body(), UTF_8))
            .as("%s", target)
            .doesNotContain("hidden", "lead", "shop");
        assertThat(
                open(target, client.withKey("rival").with("OpenAI-Project", "shop")).statusCode())
            .isEqualTo(403);
      }
    }
    assertThat(client.withKey("api.agents.read").spans("s")).hasSize(2);
  }

  @Test
  void score_needsAKeyThatSendsOrWrites_andStaysInItsProject() {
    for (String key :
        List.of("ingest", "api.agents.write", "rival", "api.agents.read", "admin", "guess")) {
      String score = "{\"name\": \"%s\", \"value\": 1, \"trace_id\": \"%032x\"}".formatted(key, 1);
      assertThat(
              client
                  .withKey(key)
                  .post("/v1/scores", Client.JSON, score.getBytes(UTF_8))
                  .statusCode())
          .as(key)
          .isEqualTo(key.equals("guess") ? 401 : key.matches("admin|.*read") ? 403 : 200);
    }
    gateway.settle();
    assertThat(
            client
                .withKey("api.agents.read")
                .json(Client.session("s") + "/turns")
                .at("/data/0/turngate/scores")
                .findValuesAsText("name"))
        .containsExactlyInAnyOrder("ingest", "api.agents.write");
  }

  @Test
  void streamOfTurns_hasOnlyTheKeysProject() throws IOException {
    var connection = client.url().resolve("/v1/dashboard/turns").toURL().openConnection();
    connection.setRequestProperty("Authorization", "Bearer rival");
    try (var events =
        new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8))) {
      client.withKey("ingest").send(agent(1, 0, "a").trace(7).session("hidden"));
      gateway.settle();
      client.withKey("rival").send(agent(1, 0, "a").trace(8).session("own"));
      gateway.settle();
      assertThat(events.lines().filter(line -> line.startsWith("data:")).findFirst().orElseThrow())
          .contains("\"own\"");
    }
  }

  @Test
  void sameIdsInTwoProjects_neverMeet() {
    Client rival = client.withKey("rival");
    rival.send(agent(1, 0, "other").session("s"), chat(3, 1).usage(1, 1));
    gateway.settle();
    Client both = client.withKey("both");

    assertThat(both.json(session("s")).at("/agent/id").asText()).isEqualTo("lead");
    assertThat(both.with("OpenAI-Project", "vault").json(session("s")).at("/agent/id").asText())
        .isEqualTo("other");
    assertThat(rival.call("DELETE", session("s")).statusCode()).isEqualTo(200);
    client.withKey("ingest").send(chat(3, 1));
    gateway.settle();
    assertThat(both.spans("s")).hasSize(3);
  }

  @Test
  void key_mayComeAsBasicOrApiKey_besideAVendorsKey() {
    for (String pair : List.of("pk-lf-1:ingest", "ingest:")) {
      client
          .with(
              "Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)))
          .send(chat(2, 1));
    }
    client
        .withKey("sk-real")
        .with("x-api-key", "ingest")
        .with("OpenAI-Project", "proj_real")
        .send(chat(2, 1));
    assertThat(
            client
                .with("Authorization", "Basic !")
                .post("/v1/traces", Client.PROTO, new byte[0])
                .statusCode())
        .isEqualTo(401);
  }

  @ParameterizedTest
  @CsvSource({
    "authorization, Bearer rival, true",
    "x-api-key, rival, true",
    "x-api-key, both, false",
    "x-other, rival, false"
  })
  void grpc_takesTheSameKeys(String header, String value, boolean accepted) {
    var exporter =
        OtlpGrpcSpanExporter.builder()
            .setEndpoint("http://" + gateway.grpc().getAuthority())
            .addHeader(header, value)
            .build();
    try (var tracers =
        SdkTracerProvider.builder()
            .addSpanProcessor(SimpleSpanProcessor.create(exporter))
            .build()) {
      tracers
          .get("test")
          .spanBuilder("chat")
          .setAttribute("gen_ai.operation.name", "chat")
          .startSpan()
          .end();
    }
    gateway.settle();

    assertThat(client.withKey("rival").all(SESSIONS)).hasSize(accepted ? 1 : 0);
  }
}
