package dev.turngate.follow;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.FakeClock;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Stored;
import dev.turngate.testing.TestGateway;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FollowerTest {
  @TempDir Path folder;
  StandIn hosted;
  Provider provider;
  TestGateway gateway;

  @BeforeEach
  void start() throws IOException {
    hosted = new StandIn();
    provider = new Provider();
  }

  private void follow(String url) throws IOException {
    gateway =
        new TestGateway(
            folder.resolve("follower"),
            """
            receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}, openai: {api_key: sk-zqx, base_url: '%s'}}
            exporters: {sessions: {}, otlp_http: {endpoint: '%s'}}
            """
                .formatted(url, provider.url()));
  }

  @AfterEach
  void stop() {
    gateway.close();
    hosted.close();
    provider.close();
  }

  /** Lets time go by in such steps until the assertions hold. */
  private void by(Duration step, ThrowingRunnable assertions) {
    eventually(
        () -> {
          gateway.pass(step);
          Thread.sleep(110);
          assertions.run();
        });
  }

  private void awaitSession(String id, int spans, long tokens) {
    by(
        Duration.ofSeconds(30),
        () -> {
          JsonNode session = Client.json(gateway.client().get(session(id)));
          assertThat(
                  List.of(
                      session.path("status").asText(),
                      session.at("/turngate/spans").asInt(),
                      session.at("/usage/total_tokens").asLong()))
              .containsExactly("idle", spans, tokens);
        });
  }

  private void assertForwardedOnce(int spans) {
    gateway.settle();
    gateway.client().awaitMetric("exporter_lag_bytes{exporter=\"otlp_http\",signal=\"traces\"}", 0);
    assertThat(provider.spans().stream().map(span -> span.trace() + " " + span.id()))
        .hasSize(spans)
        .doesNotHaveDuplicates();
  }

  @Test
  void lateTraces_laterUsage_andFaults_endWithTheRightTotals_acrossARestart() throws IOException {
    var calls = new AtomicInteger();
    hosted.fault = path -> calls.incrementAndGet() % 7 != 0 ? 0 : calls.get() % 2 == 0 ? 429 : 500;
    StandIn.Turn first = hosted.add("s", new FakeClock());
    StandIn.Turn second = hosted.add("s", new FakeClock());
    second.tokens = 50;
    second.published = true;
    follow(hosted.server.url());
    awaitSession("s", 2, 100);
    first.published = true;
    awaitSession("s", 4, 100);

    gateway.close();
    gateway.clock.advance(Duration.ofHours(3));
    first.tokens = 7;
    first.tools = 1;
    second.tokens = 40;
    gateway.start();
    awaitSession("s", 5, 94);
    assertForwardedOnce(5);
    assertThat(hosted.server.calls)
        .allMatch(
            call ->
                call.headers().getFirst("Authorization").equals("Bearer sk-zqx")
                    && call.headers().getFirst("OpenAI-Beta").equals("agents=v1"));
  }

  @Test
  void traceWithoutUsage_waitsAShortWhileForIt() throws IOException {
    StandIn.Turn turn = hosted.add("s", new FakeClock());
    turn.published = true;
    follow(hosted.server.url());
    eventually(
        () -> assertThat(hosted.server.calls).anyMatch(call -> call.path().contains("/traces")));
    turn.tokens = 9;
    awaitSession("s", 2, 18);
    assertForwardedOnce(2);
    assertThat(provider.spans()).extracting(span -> span.get("usage.total_tokens")).contains(18L);
  }

  @Test
  void backfill_passesOverWhatIsTooLargeOrDeleted_andAnOldSessionStillWakes() throws IOException {
    var longAgo = Clock.offset(new FakeClock(), Duration.ofDays(-30));
    for (String session : List.of("a", "a", "a", "b", "c", "d", "e", "f", "g", "h")) {
      StandIn.Turn turn = hosted.add(session, longAgo);
      turn.published = true;
      turn.tokens = 1;
    }
    hosted.sessions.get("a").get(1).tooLarge = true;
    hosted.fault = path -> path.contains("/b/") && hosted.sessions.remove("b") != null ? 404 : 0;
    follow(hosted.server.url());
    awaitSession("a", 4, 4);
    assertThat(gateway.client().metric("openai_traces_missed_total")).isEqualTo(1);

    hosted.server.calls.clear();
    by(Duration.ofSeconds(30), () -> assertThat(hosted.server.calls).hasSizeGreaterThan(20));
    assertThat(hosted.server.calls).noneMatch(call -> call.path().contains("/turns"));
    StandIn.Turn fresh = hosted.add("a", gateway.clock);
    fresh.tokens = 5;
    fresh.published = true;
    awaitSession("a", 6, 14);
    assertForwardedOnce(18);
  }

  @Test
  void listThatAlwaysFails_holdsUpNoSessionThatWasFound() throws IOException {
    for (String session : List.of("a", "b")) {
      hosted.add(session, new FakeClock()).published = true;
    }
    hosted.fault = path -> path.contains("after=b") ? 500 : 0;
    follow(hosted.server.url());
    awaitSession("b", 2, 0);
  }

  @Test
  void refusal_namesThePermission_andNotTheKey() throws IOException {
    hosted.fault = path -> path.contains("/traces") ? 403 : 401;
    var api =
        new HostedApi(
            new FollowSettings(
                hosted.server.url(),
                "sk-zqx",
                List.of(),
                "default",
                Duration.ZERO,
                Duration.ZERO,
                null),
            new FakeClock(),
            new SimpleMeterRegistry());
    follow(hosted.server.url());
    assertThatThrownBy(() -> api.sessions("", null))
        .hasMessageContainingAll("401", "api.agents.read")
        .hasMessageNotContaining("zqx");
    assertThatThrownBy(() -> api.of("s", "traces", null))
        .hasMessageContainingAll(
            "403", "api.traces.read", "api.agents.read", "enabled for the organisation");
  }

  @Test
  void secondTurngate_isFollowedToTheSameSessions() throws IOException {
    try (var source = new TestGateway(folder.resolve("source"), "")) {
      source.client().replay(Path.of("recordings/worked-example"));
      source.client().replay(Path.of("recordings/py-pydantic-ai-delegation"));
      source.settle();
      follow(source.client().url() + "/v1");
      Map<String, Object> expected = Stored.of(source.client());
      by(
          Duration.ofSeconds(30),
          () -> assertThat(Stored.of(gateway.client())).hasToString(expected.toString()));
    }
  }
}
