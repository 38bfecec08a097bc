package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.dialect.Metadata;
import dev.turngate.http.Outbound;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that choose turns, which several commands have in common. */
final class FilterOptions {
  enum Status {
    COMPLETED,
    FAILED,
    CANCELLED,
    INCOMPLETE,
    IN_PROGRESS
  }

  @Parameters(
      paramLabel = "WORD",
      description =
          "Of the user's message, the answer, an error or a tool's arguments; or a name or id.")
  List<String> words = List.of();

  @Option(names = "--agent", description = "Any agent's name or id.")
  String agent = "";

  @Option(names = "--root-agent", paramLabel = "ID", description = "The root agent's id.")
  String rootAgent = "";

  @Option(names = "--model", description = "A model's name.")
  String model = "";

  @Option(names = "--tool", description = "A tool's name.")
  String tool = "";

  @Option(names = "--mcp-server", paramLabel = "LABEL", description = "An MCP server's label.")
  String server = "";

  @Option(
      names = "--status",
      description = "completed, failed, cancelled, incomplete or in_progress.")
  @Nullable Status status;

  @Option(
      names = "--failed-call",
      description = "Only with a failed call, of the model, tool or MCP server if one is named.")
  boolean failedCall;

  @Option(names = "--looped", description = "Only with a loop.")
  boolean looped;

  @Option(names = "--user", paramLabel = "ID", description = "The same as --metadata user.id=ID.")
  @Nullable String user;

  @Option(
      names = "--metadata",
      paramLabel = "KEY=VALUE",
      description = "A pair of the turn's metadata.")
  Map<String, String> metadata = new HashMap<>();

  @Option(names = "--score", paramLabel = "CONDITION", description = "Such as 'thumbs < 1'.")
  String score = "";

  @Option(
      names = {"--since", "--from"},
      paramLabel = "DATE",
      description = "The first day, as 2027-03-02.")
  String from = "";

  @Option(names = "--to", paramLabel = "DATE", description = "The last day.")
  String to = "";

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "Of those days. By default this machine's.")
  String zone = ZoneId.systemDefault().getId();

  /** Returns the parameters of a query, each after an ampersand. */
  String query() {
    var query = new StringBuilder("&looped=" + looped + "&failed_call=" + failedCall);
    Map.ofEntries(
            Map.entry("q", String.join(" ", words)),
            Map.entry("agent", agent),
            Map.entry("root_agent", rootAgent),
            Map.entry("model", model),
            Map.entry("tool", tool),
            Map.entry("mcp_server", server),
            Map.entry("status", status == null ? "" : status.name().toLowerCase(Locale.ROOT)),
            Map.entry("score", score),
            Map.entry("from", from),
            Map.entry("to", to),
            Map.entry("time_zone", zone))
        .forEach((name, value) -> query.append(value.isEmpty() ? "" : parameter(name, value)));
    metadata.forEach((key, value) -> query.append(parameter("metadata[" + key + "]", value)));
    return query + (user == null ? "" : parameter("metadata[" + Metadata.USER + "]", user));
  }

  /** Returns the query that filters nothing. */
  String none() {
    var none = new FilterOptions();
    none.zone = zone;
    return none.query();
  }

  /**
   * Returns at least so many of the sessions that have a matching turn, by id, the latest first.
   */
  Map<String, JsonNode> sessions(Remote gateway, int most)
      throws IOException, InterruptedException {
    String path = "/v1/dashboard/search?limit=100" + query();
    Map<String, JsonNode> found = new LinkedHashMap<>();
    for (String after = ""; after != null && found.size() < most; ) {
      JsonNode page = gateway.get(path + after);
      page.path("data")
          .forEach(
              match -> found.putIfAbsent(match.at("/session/id").asText(), match.path("session")));
      after = page.hasNonNull("next") ? "&after=" + page.get("next").asText() : null;
    }
    return found;
  }

  static String parameter(String name, String value) {
    return "&" + Outbound.escape(name) + "=" + Outbound.escape(value);
  }
}
