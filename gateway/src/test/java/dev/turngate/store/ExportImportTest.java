package dev.turngate.store;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.TraceFile;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.Stored;
import dev.turngate.testing.TestGateway;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExportImportTest {
  @TempDir Path folder;

  private static void importInto(TestGateway gateway, List<byte[]> downloads) throws Exception {
    for (byte[] download : downloads) {
      TraceFile.read(
          new ByteArrayInputStream(download),
          (signal, request) ->
              assertThat(
                      gateway
                          .client()
                          .post(signal.path(), Client.PROTO, request.copy())
                          .statusCode())
                  .isEqualTo(200));
    }
    gateway.drain();
  }

  private static List<byte[]> downloads(Client client) {
    return client.all(SESSIONS).stream()
        .map(each -> client.get(session(each.get("id").asText()) + "/otlp").body())
        .toList();
  }

  private static Map<String, Object> everything(Client client) {
    Map<String, Object> all = Stored.of(client);
    for (JsonNode each : client.all(SESSIONS)) {
      all.put(each.get("id") + " items", client.all(session(each.get("id").asText()) + "/items"));
    }
    return all;
  }

  private long storedBytes(String gateway) throws SQLException {
    try (var store =
            DriverManager.getConnection(
                "jdbc:sqlite:" + folder.resolve(gateway + "/data/sessions.db"));
        var query = store.createStatement()) {
      return query
          .executeQuery(
              "SELECT (SELECT sum(length(body)) FROM chunks) + (SELECT sum(length(body)) FROM events)")
          .getLong(1);
    }
  }

  @Test
  void everyRecording_comesBackTheSame_andAnImportOfWhatIsThereAddsNothing() throws Exception {
    try (var source = new TestGateway(folder.resolve("source"), "");
        var target = new TestGateway(folder.resolve("target"), "")) {
      for (Path recording : Client.recordings()) {
        source.client().replay(recording);
      }
      source.drain();
      Map<String, Object> expected = everything(source.client());
      List<byte[]> downloads = downloads(source.client());
      importInto(target, downloads);
      assertThat(everything(target.client())).containsExactlyEntriesOf(expected);

      List<Long> sizes = List.of(storedBytes("source"), storedBytes("target"));
      for (Duration wait : List.of(Duration.ZERO, Duration.ofDays(1))) {
        for (TestGateway gateway : List.of(source, target)) {
          gateway.pass(wait);
          importInto(gateway, downloads);
        }
        assertThat(List.of(storedBytes("source"), storedBytes("target"))).isEqualTo(sizes);
      }
      assertThat(everything(source.client())).containsExactlyEntriesOf(expected);
    }
  }

  @Test
  void download_hasOpenTurns() throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(agent(1, 0, "a").session("s"));
      gateway.client().send(chat(3, 2).trace(2).session("s"));
      gateway.pass(Duration.ofSeconds(1));
      eventually(
          () ->
              assertThat(Seen.in(gateway.client().json(session("s") + "/otlp")))
                  .extracting(Seen::id)
                  .containsExactly(1L, 3L));
    }
  }
}
