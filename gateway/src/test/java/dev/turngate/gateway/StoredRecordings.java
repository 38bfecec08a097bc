package dev.turngate.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Replays what real SDKs sent into a gateway, and finds the turns of each recording there. */
abstract class StoredRecordings {
  record Stored(JsonNode turn, Map<String, Seen> spans) {}

  static final ListMultimap<String, Stored> BY_TRACE = ArrayListMultimap.create();
  static TestGateway gateway;

  static List<Path> recordings() throws IOException {
    return Client.recordings();
  }

  static JsonNode labels(Path recording) throws IOException {
    return Seen.JSON.readTree(recording.resolve("case.json").toFile());
  }

  @BeforeAll
  static void replay(@TempDir Path folder) throws IOException {
    BY_TRACE.clear();
    gateway = new TestGateway(folder, "");
    Client client = gateway.client();
    for (Path recording : recordings()) {
      client.replay(recording);
    }
    gateway.closeTurns();
    client.awaitStored();
    for (JsonNode session : client.all(Client.SESSIONS)) {
      String path = Client.session(session.get("id").asText());
      for (JsonNode trace : client.all(path + "/traces")) {
        JsonNode turn = client.json(path + "/turns/" + trace.get("id").asText());
        var stored = new Stored(turn, new HashMap<>());
        Seen.in(trace.get("otlp")).forEach(span -> stored.spans().put(sentId(span), span));
        BY_TRACE.put(turn.at("/turngate/trace_id").asText(), stored);
      }
    }
  }

  private static String sentId(Seen span) {
    return span.get("source.span_id") instanceof String id
        ? id
        : HexFormat.of().toHexDigits(span.id());
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  static List<Stored> turnsOf(Path recording) throws IOException {
    JsonNode labels = labels(recording);
    List<String> traces =
        labels.findValuesAsText("trace_id").stream().map(id -> id.replace("trace_", "")).toList();
    return BY_TRACE.entries().stream()
        .filter(
            entry ->
                traces.contains(entry.getKey())
                    || labels
                        .path("sessions")
                        .has(entry.getValue().turn().get("session_id").asText())
                    || entry.getValue().turn().get("session_id").equals(labels.get("session_id")))
        .map(Map.Entry::getValue)
        .sorted(
            Comparator.comparingLong(
                stored ->
                    stored.spans().values().stream()
                        .mapToLong(span -> span.span().getStartTimeUnixNano())
                        .min()
                        .orElseThrow()))
        .toList();
  }

  static List<Seen> spansOf(Path recording) throws IOException {
    return turnsOf(recording).stream().flatMap(stored -> stored.spans().values().stream()).toList();
  }
}
