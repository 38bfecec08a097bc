package dev.turngate.cli;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.DuckDb;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands for reading and moving traces, from the jar. */
class TerminalIT {
  @TempDir Path folder;
  TestGateway source;
  String url;

  @BeforeEach
  void start() throws IOException {
    source = new TestGateway(folder.resolve("source"), "");
    url = "--url=" + source.client().url();
    source.client().replay(Path.of("recordings/worked-example"));
    source.settle();
  }

  @AfterEach
  void stop() {
    source.close();
  }

  @Test
  void show_printsTheWorkedExample() throws IOException {
    assertThat(Jar.run(folder, 0, "show", "sess_123", url).replaceAll(" +", " "))
        .contains(
            "1 turn 10 tool calls 252,468 tokens",
            "Turn 1 completed 1m 37s 252,468 tokens",
            "`- Root agent 1m 37s 127,957 tokens",
            "6 generations")
        .containsPattern("Subagent A .* 34,540 tokens")
        .containsPattern("Subagent B .* 89,971 tokens");
    assertThat(Jar.run(folder, 1, "show", "nothing", url)).contains("No such session");
  }

  @Test
  void exportThenImport_twice_givesTheSameSessions() throws IOException {
    String agent = source.client().json(session("sess_123")).at("/agent/id").asText();
    source.store(
        LongStream.rangeClosed(1, 102)
            .mapToObj(
                n ->
                    agent(1, 0, agent)
                        .trace(n)
                        .session("long")
                        .with("text", n == 50 ? "x".repeat(17 << 20) : ""))
            .toArray(TestSpan[]::new));
    assertThat(Jar.run(folder, 0, "export", "--agent", agent, "--output", "all.json", url))
        .contains("126 spans of 2 sessions");
    try (var target = new TestGateway(folder.resolve("target"), "")) {
      for (int time = 0; time < 2; time++) {
        assertThat(Jar.run(folder, 0, "import", "all.json", "--url=" + target.client().url()))
            .contains("126 spans");
        target.settle();
        for (String path :
            List.of(SESSIONS, session("long") + "/turns", session("sess_123") + "/traces")) {
          assertThat(target.client().all(path)).isEqualTo(source.client().all(path));
        }
        target.pass(Duration.ofDays(1));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv"})
  void export_asTables_hasTheTurnsOfItsDatesAndFilters(String format) throws IOException {
    source
        .client()
        .score(
            "{'name': 'thumbs', 'value': 0, 'comment': 'secret', 'trace_id': '%032x'}"
                .formatted(1));
    source.store(
        agent(1, 0, "=SUM(A1)").with("user.id", "ann"),
        chat(2, 1).usage(10, 5).said("secret, \"quoted\"\nand long", "secret"),
        agent(1, 0, "other").trace(2).during(90_000, 90_001).with("user.id", "ann"));

    assertThat(Jar.run(folder, 0, "export", "--format=" + format, "-o", "all", url))
        .contains("3 turns, 27 steps and 1 score");
    for (String table : List.of("turns", "steps")) {
      assertThat(DuckDb.query(folder.resolve("all"), "SELECT sum(total_tokens) FROM " + table))
          .containsExactly("252483");
    }
    assertThat(
            DuckDb.query(
                folder.resolve("all"),
                "SELECT input ->> '$[0].parts[0].content' FROM steps WHERE user_id = 'ann' AND type = 'generation'"))
        .containsExactly("secret, \"quoted\"\nand long");
    assertThat(Jar.run(folder, 1, "export", "--format=" + format, "-o", "all", url))
        .contains("already has tables");

    Jar.run(
        folder,
        0,
        "export",
        "--format=" + format,
        "-o",
        "day",
        "--user=ann",
        "--from=2027-01-15",
        "--to=2027-01-15",
        "--time-zone=UTC",
        "--content=drop",
        url);
    assertThat(DuckDb.query(folder.resolve("day"), "SELECT total_tokens FROM turns"))
        .containsExactly("15");
    assertThat(
            DuckDb.query(
                folder.resolve("day"),
                "SELECT steps::TEXT FROM steps UNION ALL SELECT scores::TEXT FROM scores"))
        .hasSize(3)
        .noneMatch(row -> row.contains("secret"));
    assertThat(
            DuckDb.query(folder.resolve("all"), "SELECT agent FROM turns WHERE total_tokens = 15"))
        .containsExactly(format.equals("csv") ? "'=SUM(A1)" : "=SUM(A1)");
  }

  @Test
  void export_toAnEndpoint_dropsContent_andKeepsTheKeyToItself() throws IOException {
    try (var provider = new Provider()) {
      Jar.run(
          folder,
          0,
          "export",
          "--session=sess_123",
          "--content=drop",
          "--to=" + provider.url(),
          "--header=x-team=a",
          "--key=zqx",
          url);
      assertThat(provider.spans())
          .hasSize(24)
          .noneMatch(span -> span.attributes().containsKey("gen_ai.input.messages"));
      assertThat(provider.calls)
          .allMatch(
              call ->
                  !call.headers().containsKey("Authorization")
                      && call.headers().getFirst("x-team").equals("a"));

      provider.script = call -> Provider.Reply.of(400);
      assertThat(Jar.run(folder, 1, "export", "--session=sess_123", "--to=" + provider.url(), url))
          .contains("answered 400");
    }
  }

  @Test
  void import_ofSomethingElse_namesTheCause() throws IOException {
    Files.writeString(folder.resolve("notes.csv"), "a,b\n1,2\n");
    assertThat(Jar.run(folder, 1, "import", "notes.csv", url)).contains("notes.csv: not OTLP");
  }

  @Test
  void tailAndSessions_showTurns_withTheirTextAsText() throws IOException {
    try (var tail = new Jar(folder, "tail", "--failed", url)) {
      eventually(() -> assertThat(tail.output()).contains("Waiting"));
      source.store(
          agent(1, 0, "a").trace(2).session("fine"),
          agent(1, 0, "a").session("s\033[2J").failed("quota"));
      eventually(
          () ->
              assertThat(tail.output()).contains("failed", "quota").doesNotContain("\033", "fine"));
    }
    assertThat(Jar.run(folder, 0, "sessions", "--status=failed", url).lines())
        .hasSize(2)
        .noneMatch(line -> line.contains("\033"));
    assertThat(Seen.JSON.readTree(Jar.run(folder, 0, "sessions", "--json", url))).hasSize(3);
  }

  @Test
  void exportThenImport_keepsMessagesThatCameAsLogs() throws IOException {
    source.client().replay(Path.of("recordings/py-openai-otel-logs"));
    source.drain();
    JsonNode session =
        source.client().all(SESSIONS).stream()
            .filter(each -> !each.get("id").asText().equals("sess_123"))
            .findFirst()
            .orElseThrow();
    String items = session(session.get("id").asText()) + "/items";
    Jar.run(
        folder,
        0,
        "export",
        "--agent",
        session.at("/agent/id").asText(),
        "--output",
        "all.json",
        url);
    try (var target = new TestGateway(folder.resolve("target"), "")) {
      assertThat(Jar.run(folder, 0, "import", "all.json", "--url=" + target.client().url()))
          .contains("log records");
      target.drain();
      assertThat(target.client().all(items))
          .isEqualTo(source.client().all(items))
          .anyMatch(item -> item.path("role").asText().equals("user"));
    }
  }
}
