package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "sessions",
    description = "List the sessions that have a turn which meets every filter, the latest first.")
final class SessionsCommand implements Callable<Integer> {

  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();

  @Mixin FilterOptions filters = new FilterOptions();

  @Option(names = "--limit", description = "${DEFAULT-VALUE} by default; 0 for all.")
  int limit = 20;

  @Override
  public Integer call() throws IOException, InterruptedException {
    int most = limit <= 0 ? Integer.MAX_VALUE : limit;
    List<JsonNode> sessions =
        filters.sessions(gateway, most).values().stream().limit(most).toList();
    if (!output.asJson(Trees.JSON.createArrayNode().addAll(sessions))) {
      var heading =
          List.of(
              "SESSION", "STATUS", "AGENT", "MODEL", "TURNS", "TOKENS", "COST", "LAST ACTIVITY");
      Output.table(
          Stream.concat(Stream.of(heading), sessions.stream().map(SessionsCommand::row)).toList());
    }
    return 0;
  }

  private static List<String> row(JsonNode session) {
    JsonNode figures = session.path("turngate");
    return List.of(
        session.path("id").asText(),
        session.path("status").asText(),
        session.at("/agent/id").asText(),
        session.at("/agent/model").asText(),
        Output.count(figures.path("turns")),
        Output.count(figures.at("/usage/total_tokens")),
        Output.cost(figures),
        Output.time(1000 * session.path("last_active_at").asLong()));
  }
}
