package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.config.ConfigFile;
import dev.turngate.content.Trees;
import dev.turngate.gateway.Gateway;
import dev.turngate.journal.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Serve from a scratch folder, with recorded traces sent in.")
final class Demo implements Callable<Integer> {
  /** The build puts these into the jar. */
  private static final List<String> RECORDINGS =
      List.of(
          "worked-example", "js-vercel-ai-v7-http-failed", "js-strands", "js-google-adk-transfer");

  private static final String CONFIG =
      """
      data_dir: ${env:FOLDER}
      receivers: {otlp: {protocols: {http: {endpoint: "127.0.0.1:${env:PORT}"}, grpc: {endpoint: "127.0.0.1:0"}}}}
      turns: {grace: 1s}
      exporters: {sessions: {}, file: {path: "${env:FOLDER}/traces.jsonl"}}
      """;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Option(names = "--port", description = "The port on 127.0.0.1; ${DEFAULT-VALUE} by default.")
  int port = 4318;

  @Option(names = "--exit", description = "Stop once the traces are stored.")
  boolean exit;

  @Override
  public Integer call() throws IOException, InterruptedException {
    var scratch = Scratch.create("turngate-demo-");
    Gateway gateway;
    try {
      var variables = Map.of("FOLDER", scratch.folder().toString(), "PORT", Integer.toString(port));
      gateway = new Gateway(() -> ConfigFile.parse(CONFIG, variables), Clock.systemUTC());
    } catch (IOException | InterruptedException | RuntimeException e) {
      scratch.close();
      throw e;
    }
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  gateway.close();
                  scratch.close();
                }));
    URI url = Objects.requireNonNull(gateway.urls().get("http"));
    var client = new Remote();
    client.url = url.toString();
    int turns = 0;
    for (String recording : RECORDINGS) {
      turns += send(recording, client);
    }
    print(awaitSessions(turns, client));
    if (exit) {
      return 0;
    }
    System.out.printf(
        """

        Open the dashboard at %1$s/ or look here:
          curl %1$s/v1/agents/sessions
          curl %1$s/v1/agents/sessions/sess_123/turns
          curl %1$s/v1/agents/sessions/sess_123/traces
          curl %1$s/metrics
          %2$s

        Send your own with OTEL_EXPORTER_OTLP_ENDPOINT=%1$s
        Ctrl-C stops the gateway and deletes its folder.
        """,
        url, scratch.folder().resolve("traces.jsonl"));
    Thread.currentThread().join();
    return 0;
  }

  private static void print(JsonNode sessions) {
    String row = "%-36s %-12s %5s %6s %11s %5s %7s%n";
    System.out.printf(row, "SESSION", "AGENT", "TURNS", "AGENTS", "GENERATIONS", "TOOLS", "TOKENS");
    for (JsonNode session : sessions) {
      JsonNode exact = session.path("turngate");
      System.out.printf(
          row,
          session.path("id").asText(),
          session.at("/agent/id").asText(),
          exact.path("turns"),
          exact.path("agents"),
          exact.path("generations"),
          exact.path("tools"),
          String.format(Locale.ROOT, "%,d", exact.at("/usage/total_tokens").asLong()));
    }
  }

  /** Returns how many turns the recording has. */
  private static int send(String recording, Remote gateway)
      throws IOException, InterruptedException {
    JsonNode listing = Trees.JSON.readTree(resource(recording, "case.json"));
    for (JsonNode request : listing.path("requests")) {
      byte[] body = resource(recording, request.path("file").asText());
      gateway
          .open(
              gateway
                  .request(request.path("path").asText())
                  .header("Content-Type", request.path("content_type").asText())
                  .POST(HttpRequest.BodyPublishers.ofByteArray(body)))
          .close();
    }
    return listing.path("turns").size();
  }

  private static JsonNode awaitSessions(int turns, Remote gateway)
      throws IOException, InterruptedException {
    for (long deadline = System.nanoTime() + PATIENCE.toNanos();
        System.nanoTime() < deadline;
        Thread.sleep(100)) {
      JsonNode sessions = gateway.get(Remote.SESSIONS + "?order=asc").path("data");
      if (!sessions.findValuesAsText("status").contains("in_progress")
          && sessions.findValues("turns").stream().mapToInt(JsonNode::asInt).sum() >= turns) {
        return sessions;
      }
    }
    throw new IOException("the recorded turns did not reach the store");
  }

  private static byte[] resource(String recording, String file) throws IOException {
    try (InputStream in = Demo.class.getResourceAsStream("/recordings/" + recording + "/" + file)) {
      return Objects.requireNonNull(in).readAllBytes();
    }
  }
}
