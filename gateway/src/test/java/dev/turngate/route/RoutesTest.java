package dev.turngate.route;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutesTest {
  @TempDir Path folder;
  Provider provider;
  TestGateway gateway;

  private void start(String routes) throws IOException {
    provider = new Provider();
    gateway =
        new TestGateway(
            folder,
            "exporters: {sessions: {}, otlp_http: {endpoint: '%s', signals: [traces, logs]}}\nroutes:\n%s"
                .formatted(provider.url(), routes));
  }

  @AfterEach
  void stop() {
    gateway.close();
    provider.close();
  }

  private void play(TestSpan... spans) {
    gateway.client().send(spans);
    gateway.drain();
  }

  private List<Long> traces() {
    return provider.spans().stream().map(Seen::trace).distinct().sorted().toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "turn.outcome == 'failed'; [2]",
        "turn.total_tokens > 100; [1]",
        "!(turn.total_tokens > 100); []",
        "turn.total_tokens > 100 || turn.outcome == 'failed'; [1, 2]",
        "!turn.has_usage; [2]",
        "turn.project == 'default' && turn.service == 'shop' && turn.agent == 'lead'; [1]",
        "turn.resource['service.name'] == 'shop' && turn.session == 's'; [1]",
        "turn.resource['none'] != 'x'; []",
        "turn.metadata['user.id'].startsWith('an'); [1]",
        "turn.duration > duration('20s') && turn.duration_ms > 2.5; [1, 3]",
        "'big' in turn.models && turn.tools.exists(name, name.matches('^fe')); [1]",
        "turn.mcp_servers == ['notion'] && turn.error_count == 1; [1]",
        "true; [1, 2, 3]"
      })
  void condition_seesTheWholeTurn(String when, String taken) throws IOException {
    start("- {when: \"%s\", to: [otlp_http]}".formatted(when));
    play(
        agent(1, 0, "lead").session("s").with("user.id", "ann"),
        chat(2, 1).with("gen_ai.request.model", "big").usage(100, 1),
        tool(3, 1, "fetch")
            .with("server_label", "notion")
            .with("mcp.method.name", "tools/call")
            .failed("gone"),
        agent(1, 0, "other").trace(2).during(0, 10).failed("quota"),
        span(1, 0, "GET").trace(3));

    assertThat(traces().toString()).isEqualTo(taken);
    assertThat(gateway.client().metric("turns_unrouted_total")).isEqualTo(3 - traces().size());
    assertThat(gateway.client().metric("spans_skipped_total{exporter=\"otlp_http\"}"))
        .isEqualTo(5 - provider.spans().size());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "turn.project == 'default'; [1, 2, 3]", "turn.project == 'shop'; []",
            "turn.service == 'shop' && turn.resource['service.name'] == 'shop'; [1, 2, 3]",
        "turn.duration > duration('20s'); [1]", "turn.error_count > 0; [2, 3]",
            "turn.outcome == 'failed'; [3]",
        "turn.agent != 'hr' || turn.session != 's' || !turn.has_usage || turn.tools == []; []"
      })
  void plainTrace_isJudgedOnWhatIsKnownOfIt(String when, String taken) throws IOException {
    start("- {when: \"%s\", to: [otlp_http]}".formatted(when));
    play(
        span(1, 0, "GET"),
        span(1, 0, "GET").trace(2).during(0, 1),
        span(2, 1, "SELECT").trace(2).during(0, 1).failed("locked"),
        span(1, 0, "GET").trace(3).during(0, 1).failed("500"));
    assertThat(traces().toString()).isEqualTo(taken);
  }

  @Test
  void verdictOnAPlainTrace_doesNotCarryOverToItsLateAgent() throws IOException {
    start("- {when: turn.error_count == 0, to: [otlp_http]}");
    play(span(1, 0, "GET"));
    play(agent(2, 1, "hr").failed("no"));
    play(chat(3, 2));
    assertThat(provider.spans()).extracting(Seen::id).containsExactly(1L);
  }

  @Test
  void everyFailedTurn_andAShareOfOtherSessions_whole() throws IOException {
    start(
        "- {when: turn.outcome == 'failed', to: [otlp_http]}\n- {sample: {percent: 20, by: session}, to: [otlp_http]}");
    play(
        LongStream.range(0, 1000)
            .mapToObj(i -> agent(1, 0, "a").trace(i + 1).session("s" + i / 2))
            .toArray(TestSpan[]::new));
    var turnsBySession =
        provider.spans().stream()
            .collect(Collectors.groupingBy(span -> span.get("session.id"), Collectors.counting()));
    assertThat(turnsBySession)
        .hasSizeBetween(75, 125)
        .allSatisfy((session, turns) -> assertThat(turns).isEqualTo(2));

    play(
        LongStream.range(0, 50)
            .mapToObj(i -> agent(1, 0, "a").trace(i + 5000).failed("no"))
            .toArray(TestSpan[]::new));
    assertThat(provider.spans()).hasSize(2 * turnsBySession.size() + 50);
  }

  @Test
  void turnThatMatchesAfterAnAmendment_isSentWhole_andNoMoreOnceItDoesNot() throws IOException {
    start(
        "- {when: turn.total_tokens > 100 && turn.total_tokens < 900, to: [otlp_http, sessions]}");
    play(agent(1, 0, "a").session("s"), chat(2, 1), tool(3, 1, "t"));
    assertThat(provider.spans()).isEmpty();
    assertThat(gateway.client().all(SESSIONS)).isEmpty();

    play(chat(2, 1).usage(500, 1));
    assertThat(Seen.byId(provider.spans()).get(1L).get("usage.total_tokens")).isEqualTo(501L);
    gateway.close();
    gateway.start();
    play(chat(4, 1).usage(100, 1));
    assertThat(provider.spans()).extracting(Seen::id).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
    play(chat(6, 1).usage(500, 1));
    assertThat(provider.spans()).hasSize(4);
    assertThat(gateway.client().spans("s")).hasSize(4);

    gateway.pass(Duration.ofDays(1));
    play(tool(5, 1, "t"));
    assertThat(provider.spans()).hasSize(4);
    assertThat(gateway.client().spans("s")).hasSize(5);
  }

  @Test
  void firstRouteDecidesPrivacy_butATurnThatIsNotWholeGetsTheStrictest() throws IOException {
    start("- {when: turn.agent == 'open', to: [otlp_http]}\n- {content: drop, to: [otlp_http]}");
    play(
        agent(1, 0, "open").with("prompt", "x"),
        agent(1, 0, "shut").trace(2).with("prompt", "x"),
        agent(2, 1, "open").trace(3).with("prompt", "x"));

    assertThat(provider.spans())
        .hasSize(3)
        .filteredOn(span -> span.attributes().containsKey("prompt"))
        .extracting(Seen::trace)
        .containsExactly(1L);
  }

  @Test
  void preview_isTakenBack_whenTheTurnEndsUpUnrouted() throws IOException {
    start("- {when: turn.error_count == 0, to: [sessions]}");
    gateway.client().send(chat(2, 1));
    gateway.pass(Duration.ofSeconds(1));
    eventually(() -> assertThat(gateway.client().all(SESSIONS)).hasSize(1));

    play(agent(1, 0, "a").failed("no"));
    assertThat(gateway.client().all(SESSIONS)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "turn.project == 'default'; 2",
        "turn.project == 'shop'; 0",
        "turn.outcome == 'failed'; 0"
      })
  void logs_followOnlyRoutesThatTheirProjectSettles(String when, int requests) throws IOException {
    start("- {when: \"%s\", to: [otlp_http]}".formatted(when));
    gateway
        .client()
        .post(
            "/v1/logs",
            Client.JSON,
            "{\"resourceLogs\":[{\"scopeLogs\":[{\"logRecords\":[{}]}]}]}".getBytes(UTF_8));
    play(span(1, 0, "GET"));

    assertThat(provider.accepted).hasSize(requests);
  }
}
