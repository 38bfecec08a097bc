package dev.turngate.cli;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Turns that are larger than the heap. */
class LongTurnsCT {
  @TempDir Path folder;

  private Jar start(String heap, String settings) throws IOException {
    Files.writeString(
        folder.resolve("c.yaml"),
        "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}\nturns: {grace: 100ms}\n"
            + settings);
    return new Jar(folder, heap, "serve", "--config", "c.yaml");
  }

  private static String screenshot(Random random, int chars) {
    byte[] image = new byte[chars / 4 * 3];
    random.nextBytes(image);
    return Base64.getEncoder().encodeToString(image);
  }

  /** Waits while the gateway asks for that, as an SDK does. */
  private static void send(Client client, List<TestSpan> spans) {
    byte[] body = TestSpan.request(spans).toByteArray();
    Client.eventually(
        () ->
            assertThat(client.post("/v1/traces", Client.PROTO, body).statusCode()).isEqualTo(200));
  }

  @Test
  void screenshotsAndAFailedRoot_reachTheRouteForFailures() throws IOException {
    try (var jar =
        start(
            "-Xmx256m",
            "exporters: {sessions: {}, file: {path: t.jsonl}}\nroutes: [{when: 'turn.outcome == \"failed\"', to: [file, sessions]}]")) {
      Client client = jar.client();
      var random = new Random(1);
      for (long id = 2; id <= 201; id++) {
        send(client, List.of(tool(id, 1, "screenshot").with("image", screenshot(random, 1 << 20))));
      }
      client.send(agent(1, 0, "a").failed("gave up"));
      client.awaitExported("file", 201);
      client.awaitExported("sessions", 201);
    }
  }

  @Test
  void spansNearTheLimit_reachFourExporters() throws IOException {
    try (var jar =
        start(
            "-Xmx256m",
            "exporters: {sessions: {}, file/a: {path: a.jsonl}, file/b: {path: b.jsonl}, file/c: {path: c.jsonl}}")) {
      Client client = jar.client();
      String image = screenshot(new Random(1), 18 << 20);
      for (long id = 8; id > 0; id--) {
        send(client, List.of((id == 1 ? agent(1, 0, "a") : chat(id, 1)).with("image", image)));
      }
      for (String exporter : List.of("sessions", "file/a", "file/b", "file/c")) {
        client.awaitExported(exporter, 8);
      }
    }
  }

  @Test
  void traceIdThatLeaksAcrossManySpans_isStored_andItsTreeIsRefused() throws IOException {
    try (var jar = start("-Xmx128m", "")) {
      Client client = jar.client();
      client.send(agent(1, 0, "a").session("s"));
      for (long first = 2; first < 200_000; first += 2000) {
        send(
            client,
            LongStream.range(first, first + 2000)
                .mapToObj(id -> tool(id, 1, "t").session("s"))
                .toList());
      }
      client.awaitExported("sessions", 200_001);
      String turn = client.json(Client.session("s") + "/turns?order=asc").at("/data/0/id").asText();
      var tree = client.get(Client.session("s") + "/turns/" + turn + "/spans");
      assertThat(tree.statusCode()).isEqualTo(413);
      assertThat(Client.json(tree).at("/error/message").asText()).contains("heap allows");
    }
  }
}
