package dev.turngate.archive;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.DuckDb;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class ParquetTest {
  private static final String EXPORTERS =
      "exporters: {sessions: {}, parquet: {path: '${env:DIR}/lake', interval: 10ms}}\nprices: {m: {input: 1000, output: 2000}}\n";
  private static final String SUMS = "sum(input_tokens), sum(output_tokens), round(sum(cost), 6)";

  @TempDir Path folder;
  TestGateway gateway;

  private Client start(String more) throws IOException {
    gateway = new TestGateway(folder, EXPORTERS + more);
    return gateway.client();
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  private void send(TestSpan... spans) {
    gateway.client().send(spans);
    gateway.drain();
  }

  private List<String> query(String sql) throws IOException {
    return DuckDb.query(folder.resolve("lake"), sql);
  }

  private static TestSpan call(long id, long parent, long input, long output) {
    return chat(id, parent).with("gen_ai.request.model", "m").usage(input, output);
  }

  @Test
  void turnItsStepsAndItsScore_areTypedRows_inTheFolderOfTheirDay() throws IOException {
    start("")
        .score(
            "{'id': 'one', 'name': 'thumbs', 'value': 1, 'comment': 'good', 'trace_id': '%032x'}"
                .formatted(1));
    send(
        agent(1, 0, "support").session("s").with("user.id", "ann").usage(10, 5),
        call(2, 1, 10, 5).said("Wo ist 東京?", "Here"),
        tool(3, 1, "search")
            .with("gen_ai.tool.call.arguments", "{}")
            .with("gen_ai.tool.call.result", "none")
            .failed("timeout"),
        span(1, 0, "plain").trace(2));

    assertThat(
            query(
                "SELECT date, project, session_id, agent, outcome, epoch(start_time)::BIGINT, duration_ms, total_tokens, cost, tools, errors, user_id, metadata['user.id'], sign FROM turns"))
        .containsExactly(
            "2027-01-15 default s support completed 1800000001 1002000.0 15 0.02 1 1 ann ann 1");
    assertThat(
            query(
                "SELECT right(span_id, 1), type, agent, model, tool, outcome, error, total_tokens, cost, user_id FROM steps ORDER BY 1"))
        .containsExactly(
            "1 agent support null null completed null null null ann",
            "2 generation support m null completed null 15 0.02 ann",
            "3 tool support null search failed timeout null null ann");
    assertThat(
            query(
                "SELECT input ->> '$[0].parts[0].content', output ->> '$[0].parts[0].content' FROM steps WHERE type = 'generation'"))
        .containsExactly("Wo ist 東京? Here");
    assertThat(query("SELECT input, output FROM steps WHERE type = 'tool'"))
        .containsExactly("{} none");
    assertThat(query("SELECT project, id, name, value, comment, right(trace_id, 2) FROM scores"))
        .containsExactly("default one thumbs 1.0 good 01");
  }

  @Test
  void everyRecording_sumsToWhatTheStoreHas() throws IOException {
    Client client = start("");
    for (Path recording : Client.recordings()) {
      client.replay(recording);
    }
    gateway.drain();

    JsonNode total = client.json("/v1/usage?by=agent").get("total");
    String sums =
        "%s %s %s"
            .formatted(
                total.get("input_tokens"),
                total.get("output_tokens"),
                Math.round(total.get("cost").asDouble() * 1e6));
    for (String table : List.of("turns", "steps")) {
      assertThat(
              query(
                  "SELECT sum(input_tokens), sum(output_tokens), round(sum(cost) * 1e6)::BIGINT FROM "
                      + table))
          .containsExactly(sums);
    }
    assertThat(query("SELECT count(*), count(DISTINCT (trace_id, session_id)) FROM turns"))
        .containsExactly(total.get("turns") + " " + total.get("turns"));
  }

  @Test
  void pausedTurn_endsUpUnderItsAgentSessionAndUser() throws IOException {
    start("");
    send(call(2, 1, 100, 50));
    assertThat(query("SELECT agent, session_id, outcome, total_tokens FROM turns"))
        .containsExactly("null null incomplete 150");

    send(
        call(3, 1, 10, 5),
        agent(1, 0, "support").session("s").with("user.id", "ann").usage(110, 55));

    assertThat(
            query(
                "SELECT agent, session_id, user_id, sum(sign), "
                    + SUMS
                    + " FROM turns GROUP BY ALL ORDER BY ALL"))
        .containsExactly("support s ann 1 110 55 0.22", "null null null 0 0 0 0.0");
    assertThat(
            query(
                "SELECT root_agent, session_id, user_id, sum(sign), "
                    + SUMS
                    + " FROM steps GROUP BY ALL ORDER BY ALL"))
        .containsExactly("support s ann 3 110 55 0.22", "null null null 0 0 0 0.0");
    assertThat(
            query(
                "SELECT right(span_id, 1), agent FROM steps QUALIFY row_number() OVER (PARTITION BY project, trace_id, span_id ORDER BY written_time DESC, sign DESC) = 1 ORDER BY 1"))
        .containsExactly("1 support", "2 support", "3 support");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void spansInAnyOrder_withRepeatsAndRestarts_sumToWhatTheStoreHas(int seed) throws IOException {
    // Each drain lets ten minutes pass, and the turn must be remembered throughout.
    start(
        "turns: {late_window: 3h}\nroutes: [{when: 'turn.total_tokens > 20', to: [parquet]}, {to: [sessions]}]");
    var spans =
        new ArrayList<>(
            List.of(
                span(9, 0, "job"),
                agent(1, 9, "first").session("x").with("gen_ai.request.model", "m").usage(110, 55),
                call(2, 1, 100, 50),
                call(2, 1, 100, 50),
                chat(3, 1),
                call(3, 1, 10, 5),
                agent(4, 9, "second").session("y"),
                call(5, 4, 700, 70)));
    var random = new Random(seed);
    Collections.shuffle(spans, random);
    for (TestSpan span : spans) {
      gateway.client().send(span);
      gateway.pass(Duration.ofSeconds(7));
      if (random.nextBoolean()) {
        gateway.drain();
      }
      if (random.nextInt(4) == 0) {
        gateway.close();
        gateway.start();
      }
    }
    gateway.drain();

    for (String table : List.of("turns", "steps")) {
      assertThat(
              query(
                  "SELECT session_id, "
                      + SUMS
                      + " FROM "
                      + table
                      + " GROUP BY ALL HAVING sum(total_tokens) != 0 ORDER BY 1"))
          .as(table)
          .containsExactly("x 110 55 0.22", "y 700 70 0.84");
    }
  }

  @Test
  void routeThatDropsContent_leavesFiguresAndTheKeptKeys() throws IOException {
    start(
        "conventions: {metadata: [note]}\nroutes: [{to: [parquet], content: drop, keep: [tenant.id]}]");
    send(
        agent(1, 0, "support")
            .with("tenant.id", "acme")
            .with("note", "secret words")
            .with("user.id", "secret")
            .failed("secret"),
        call(2, 1, 10, 5).said("secret", "secret"));

    assertThat(query("SELECT metadata['tenant.id'], total_tokens, cost FROM turns"))
        .containsExactly("acme 15 0.02");
    assertThat(query("SELECT metadata['tenant.id'], sum(cost) FROM steps GROUP BY 1"))
        .containsExactly("acme 0.02");
    assertThat(query("SELECT turns::TEXT FROM turns UNION ALL SELECT steps::TEXT FROM steps"))
        .hasSize(3)
        .noneMatch(row -> row.contains("secret"));
  }

  @Test
  void routeThatMasks_keepsWhatItDoesNotName() throws IOException {
    start("routes: [{to: [parquet], redact: {keys: [ai.telemetry.metadata.email]}}]");
    send(
        agent(1, 0, "support")
            .session("s")
            .with("ai.operationId", "ai.generateText")
            .with("ai.telemetry.metadata.email", "secret")
            .with("ai.telemetry.metadata.plan", "pro"),
        call(2, 1, 10, 5));
    send(call(3, 1, 10, 5));

    assertThat(
            query(
                "SELECT DISTINCT session_id, agent, model, metadata FROM turns UNION SELECT session_id, agent, model, metadata FROM steps WHERE type = 'generation'"))
        .containsExactly("s support m {email='[REDACTED]', plan=pro}");
  }

  @Test
  void batchThatWasWrittenInPart_isWrittenOnce_althoughItHasGrown() throws IOException {
    start("");
    Path blocked = Files.createFile(folder.resolve("lake/turns"));
    gateway.play(agent(1, 0, "a"), call(2, 1, 10, 5));
    eventually(
        () ->
            assertThat(gateway.client().metric("export_failures_total{exporter=\"parquet\"}"))
                .isPositive());
    assertThat(folder.resolve("lake/steps")).isNotEmptyDirectory();
    gateway.play(agent(1, 0, "a").trace(2).during(-100_000, -99_999));
    gateway.close();

    Files.delete(blocked);
    gateway.start();
    gateway.drain();
    assertThat(query("SELECT count(*), count(DISTINCT date) FROM steps")).containsExactly("3 2");
    assertThat(query("SELECT count(*), " + SUMS + " FROM turns")).containsExactly("2 10 5 0.02");
  }

  @Test
  void lateSpansOfATurnThatIsHalfForgotten_addToIt_andTakeNothingBack() throws IOException {
    start("");
    send(agent(1, 0, "a").session("s"), call(2, 1, 1000, 0));
    for (long id = 3; id < 7; id++) {
      gateway.pass(Duration.ofMinutes(30));
      send(call(id, 1, 10, 0));
    }

    for (String table : List.of("turns", "steps")) {
      assertThat(query("SELECT " + SUMS + " FROM " + table))
          .as(table)
          .containsExactly("1040 0 1.04");
    }
    assertThat(query("SELECT sum(sign), sum(spans) FROM turns")).containsExactly("1 6");
  }

  @Test
  void rowThatIsGivenAnew_keepsTheMessagesThatCameAsLogs() throws IOException {
    start("")
        .postJson(
            "/v1/logs",
            "{'resourceLogs': [{'scopeLogs': [{'logRecords': [{'eventName': 'gen_ai.user.message', 'traceId': '%032x', 'spanId': '%016x', 'body': {'kvlistValue': {'values': [{'key': 'content', 'value': {'stringValue': 'Hello'}}]}}}]}]}]}"
                .formatted(1, 2));
    send(call(2, 1, 10, 5));
    send(agent(1, 0, "a"));

    assertThat(
            query(
                "SELECT input ->> '$[0].parts[0].content' FROM steps WHERE type = 'generation' AND root_agent = 'a'"))
        .containsExactly("Hello");
  }

  @Test
  void reportedCostThatARouteMasks_isInNoTableAndOnNoSpan() throws IOException {
    gateway =
        new TestGateway(
            folder,
            EXPORTERS.replace("sessions: {}", "sessions: {}, file: {path: '${env:DIR}/out.jsonl'}")
                + "routes: [{to: [parquet, file], redact: {keys: [gen_ai.usage.cost]}}]");
    send(agent(1, 0, "a").session("s"), chat(2, 1).usage(10, 5).with("gen_ai.usage.cost", 7.25));

    assertThat(
            query(
                "SELECT sum(cost), sum(total_tokens) FROM turns UNION SELECT sum(cost), sum(total_tokens) FROM steps"))
        .containsExactly("null 15");
    assertThat(Seen.in(folder.resolve("out.jsonl")))
        .hasSize(2)
        .noneMatch(span -> span.attributes().containsValue(7.25));
  }
}
