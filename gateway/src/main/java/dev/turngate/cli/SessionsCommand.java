package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import dev.turngate.http.Outbound;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sessions",
    description = "List the sessions that have a turn which meets every filter, the latest first.")
final class SessionsCommand implements Callable<Integer> {
  enum Status {
    COMPLETED,
    FAILED,
    CANCELLED,
    INCOMPLETE,
    IN_PROGRESS
  }

  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();

  @Parameters(
      paramLabel = "WORD",
      description = "Of the user's message or the answer; or a name or id.")
  List<String> words = List.of();

  @Option(names = "--agent", description = "An agent's id.")
  String agent = "";

  @Option(names = "--model", description = "A model's name.")
  String model = "";

  @Option(names = "--tool", description = "A tool's name.")
  String tool = "";

  @Option(
      names = "--status",
      description = "completed, failed, cancelled, incomplete or in_progress.")
  @Nullable Status status;

  @Option(names = "--looped", description = "Only with a loop.")
  boolean looped;

  @Option(names = "--since", paramLabel = "DATE", description = "As 2026-03-02, in this time zone.")
  LocalDate since = LocalDate.EPOCH;

  @Option(names = "--limit", description = "${DEFAULT-VALUE} by default; 0 for all.")
  int limit = 20;

  @Override
  public Integer call() throws IOException, InterruptedException {
    var path = new StringBuilder("/v1/dashboard/search?limit=100&looped=" + looped);
    path.append("&from_ms=")
        .append(Math.max(0, since.atStartOfDay(ZoneId.systemDefault()).toInstant().toEpochMilli()));
    Map.of(
            "q",
            String.join(" ", words),
            "agent",
            agent,
            "model",
            model,
            "tool",
            tool,
            "status",
            status == null ? "" : status.name().toLowerCase(Locale.ROOT))
        .forEach(
            (name, value) ->
                path.append(value.isEmpty() ? "" : "&" + name + "=" + Outbound.escape(value)));
    int most = limit <= 0 ? Integer.MAX_VALUE : limit;
    Map<String, JsonNode> found = new LinkedHashMap<>();
    for (String after = ""; after != null && found.size() < most; ) {
      JsonNode page = gateway.get(path + after);
      page.path("data")
          .forEach(
              match -> found.putIfAbsent(match.at("/session/id").asText(), match.path("session")));
      after = page.hasNonNull("next") ? "&after=" + page.get("next").asText() : null;
    }
    List<JsonNode> sessions = found.values().stream().limit(most).toList();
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
