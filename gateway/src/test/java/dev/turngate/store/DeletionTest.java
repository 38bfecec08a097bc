package dev.turngate.store;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.Servers;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeletionTest {
  @TempDir Path folder;

  private String storeFiles() throws IOException {
    var all = new StringBuilder();
    for (String name : List.of("sessions.db", "sessions.db-wal")) {
      all.append(
          new String(
              Files.readAllBytes(folder.resolve("data").resolve(name)),
              StandardCharsets.ISO_8859_1));
    }
    return all.toString();
  }

  private static TestSpan[] secretTurn(long trace) {
    return new TestSpan[] {
      agent(1, 0, "zqxagent")
          .trace(trace)
          .session("zqxsession")
          .with("user.id", "zqxuser")
          .said("zqxquestion", "zqxanswer"),
      agent(2, 1, "zqxscout").trace(trace).failed("zqxerror"),
      tool(3, 2, "zqxtool").trace(trace)
    };
  }

  @Test
  void deletedSession_leavesNoByteInTheStore() throws IOException {
    boolean inFiles = !Servers.STORE_IS_POSTGRES;
    try (var gateway = new TestGateway(folder, "")) {
      Client client = gateway.client();
      for (int trace = 1; trace <= 8; trace += 2) {
        client.send(secretTurn(trace));
        gateway.pass(Duration.ofSeconds(1));
        gateway.store(agent(1, 0, "a").trace(trace + 1).session("kept").said("stays", "yes"));
      }
      assertThat(inFiles ? storeFiles() : gateway.postgresRows())
          .contains("zqxquestion", "zqxtool");

      assertThat(
              Client.json(client.call("DELETE", session("zqxsession"))).get("deleted").asBoolean())
          .isTrue();

      assertThat(inFiles ? storeFiles() : gateway.postgresRows())
          .doesNotContain("zqx")
          .contains("stays");
      assertThat(client.call("DELETE", session("zqxsession")).statusCode()).isEqualTo(404);
      assertThat(client.json("/v1/dashboard/search?q=zqxquestion").get("data")).isEmpty();
      assertThat(client.json("/v1/dashboard/search?q=stays").get("data")).hasSize(1);
    }
  }

  @Test
  void deletedSession_staysAway_untilANewTurnBegins() throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(secretTurn(1));
      gateway.client().send(secretTurn(2));
      gateway.pass(Duration.ofMillis(1));
      gateway.client().call("DELETE", session("zqxsession"));
      gateway.settle();
      gateway.close();
      Files.writeString(folder.resolve("data/turns/traces.sessions.cursor"), "0\n");
      gateway.start();
      gateway.store(chat(9, 1));
      assertThat(gateway.client().all(SESSIONS)).isEmpty();

      gateway.store(secretTurn(3));
      assertThat(gateway.client().spans("zqxsession")).extracting(Seen::trace).containsOnly(3L);
    }
  }

  @Test
  void retentionByAge_takesOldTurnsOutOfTheirSessions() throws IOException {
    try (var gateway =
        new TestGateway(folder, "exporters: {sessions: {retention: {max_age: 30d}}}")) {
      Client client = gateway.client();
      gateway.store(
          chat(1, 0).session("s").usage(1, 1).said("old", "old"),
          chat(1, 0).trace(2).session("gone"));
      gateway.pass(Duration.ofDays(20));
      gateway.store(chat(1, 0).trace(3).session("s").usage(5, 5));
      gateway.pass(Duration.ofDays(11));

      eventually(() -> assertThat(client.all(SESSIONS)).hasSize(1));
      assertThat(client.json(session("s")).at("/usage/total_tokens").asInt()).isEqualTo(10);
      assertThat(client.json("/v1/dashboard/search?q=old").get("data")).isEmpty();
    }
  }

  @Test
  void retentionBySize_keepsTheNewest_andShrinksTheFile() throws IOException {
    var random = new Random(1);
    try (var gateway =
        new TestGateway(folder, "exporters: {sessions: {retention: {max_size: 1MiB}}}")) {
      for (int trace = 1; trace <= 12; trace++) {
        byte[] noise = new byte[200_000];
        random.nextBytes(noise);
        gateway.store(
            chat(1, 0)
                .trace(trace)
                .session("s" + trace)
                .with("noise", HexFormat.of().formatHex(noise)));
      }

      eventually(
          () ->
              assertThat(
                      Servers.STORE_IS_POSTGRES
                          ? 200_000L * gateway.client().all(SESSIONS).size()
                          : Files.size(folder.resolve("data/sessions.db"))
                              + Files.size(folder.resolve("data/sessions.db-wal")))
                  .isLessThanOrEqualTo(1 << 20));
      assertThat(gateway.client().all(SESSIONS))
          .extracting(each -> each.get("id").asText())
          .hasSizeBetween(3, 5)
          .contains("s10", "s11", "s12");
    }
  }

  @Test
  void readerThatHoldsASnapshot_delaysTheScrub_butNoWrite() throws Exception {
    assumeFalse(Servers.STORE_IS_POSTGRES);
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(secretTurn(1));
      try (var reader =
              DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("data/sessions.db"));
          var query = reader.createStatement()) {
        reader.setAutoCommit(false);
        assertThat(query.executeQuery("SELECT count(*) FROM turns").getInt(1)).isEqualTo(1);
        // A checkpoint that waited for the reader would hold everything up for ten seconds at a
        // time.
        assertTimeout(
            Duration.ofSeconds(9),
            () -> {
              assertThat(gateway.client().call("DELETE", session("zqxsession")).statusCode())
                  .isEqualTo(200);
              gateway.store(agent(1, 0, "a").trace(2).session("kept"));
            });
        assertThat(storeFiles()).contains("zqx");
      }
      eventually(() -> assertThat(storeFiles()).doesNotContain("zqx"));
    }
  }

  /**
   * Rewriting a turn's stored facts stands for a later release, whose rules make something else of
   * them.
   */
  @Test
  void overview_losesExactlyWhatADeletedTurnAdded() throws Exception {
    assumeFalse(Servers.STORE_IS_POSTGRES);
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(
          chat(1, 0).session("gone").usage(100, 1),
          chat(1, 0).trace(2).session("kept").usage(7, 1));
      try (var store =
              DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("data/sessions.db"));
          var change = store.createStatement()) {
        change.executeUpdate(
            "UPDATE chunks SET facts = (SELECT facts FROM chunks JOIN turns ON turns.ref = turn WHERE input_tokens = 7)");
      }
      gateway.client().call("DELETE", session("gone"));
      assertThat(gateway.client().json("/v1/dashboard/overview").at("/total/input_tokens").asInt())
          .isEqualTo(7);
    }
  }
}
