package dev.turngate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "tail",
    description = "Print each turn as it closes, until Ctrl-C. With --json, one object to a line.")
final class Tail implements Callable<Integer> {
  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();

  @Option(names = "--agent", description = "Only the turns of this root agent.")
  @Nullable String agent;

  @Option(names = "--failed", description = "Only the turns that failed.")
  boolean failed;

  @Override
  public Integer call() throws IOException, InterruptedException {
    for (boolean everConnected = false; ; Thread.sleep(1000)) {
      boolean connected = false;
      try (var events =
          new BufferedReader(
              new InputStreamReader(gateway.open(gateway.request("/v1/dashboard/turns")), UTF_8))) {
        connected = true;
        System.err.println(
            everConnected
                ? "Connected again. Turns that closed meanwhile are not shown."
                : "Waiting for turns.");
        everConnected = true;
        for (String line; (line = events.readLine()) != null; ) {
          if (line.startsWith("data: ")) {
            print(Trees.JSON.readTree(line.substring("data: ".length())));
          }
          if (System.out.checkError()) {
            return 0; // The pipe is closed.
          }
        }
      } catch (IOException e) {
        if (!everConnected || (e instanceof Remote.Refused refused && refused.status < 500)) {
          throw e;
        }
      }
      if (connected) {
        System.err.println("Lost the gateway; trying again.");
      }
    }
  }

  private void print(JsonNode turn) {
    JsonNode figures = turn.path("turngate");
    String outcome = figures.path("outcome").asText();
    if ((agent == null || agent.equals(turn.path("agent_id").asText()))
        && (!failed || outcome.equals("failed"))
        && !output.asJson(turn)) {
      Output.line(
          String.join(
                  "  ",
                  Output.time(figures.path("start_ms").asLong()),
                  turn.path("session_id").asText(),
                  turn.path("agent_id").asText(),
                  outcome,
                  Output.duration(figures.path("duration_ms").asDouble()),
                  Show.spent(figures),
                  turn.at("/error/message").asText(figures.path("question").asText("")))
              .strip());
    }
  }
}
