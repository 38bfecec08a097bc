package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "usage",
    description = "Report what the closed turns that meet every filter used and cost.")
final class UsageCommand implements Callable<Integer> {
  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();
  @Mixin FilterOptions filters = new FilterOptions();

  @Option(
      names = "--by",
      description = "agent, which is the default; model, tool, mcp_server, day or metadata.KEY.")
  String by = "agent";

  @Option(
      names = "--sort",
      paramLabel = "COLUMN",
      description = "Such as turns, p95_ms or scores.NAME. By default cost.")
  String sort = "";

  @Option(names = "--order", description = "asc or desc.")
  String order = "";

  @Option(names = "--limit", description = "The most rows to print. By default all.")
  int limit;

  @Option(names = "--csv", description = "Print CSV.")
  boolean csv;

  @Override
  public Integer call() throws IOException, InterruptedException {
    String path =
        "/v1/usage?limit="
            + (limit > 0 ? limit : Integer.MAX_VALUE)
            + FilterOptions.parameter("by", by)
            + FilterOptions.parameter("sort", sort)
            + FilterOptions.parameter("order", order)
            + filters.query();
    if (csv) {
      try (InputStream table = gateway.open(gateway.request(path + "&format=csv"))) {
        table.transferTo(new FileOutputStream(FileDescriptor.out));
      }
      return 0;
    }
    JsonNode report = gateway.get(path);
    if (!output.asJson(report)) {
      print(report);
    }
    return 0;
  }

  private void print(JsonNode report) {
    JsonNode total = report.path("total");
    List<String> scores = total.path("scores").propertyStream().map(Map.Entry::getKey).toList();
    var heading =
        new ArrayList<>(List.of(by.replace("metadata.", "").toUpperCase(Locale.ROOT), "TURNS"));
    if (isOfCalls()) {
      heading.add("CALLS");
    }
    heading.addAll(List.of("FAILED", "P50", "P95", "P99"));
    heading.addAll(hasTokens() ? List.of("INPUT", "CACHED", "OUTPUT", "COST") : List.of());
    heading.addAll(scores);
    var rows = new ArrayList<List<String>>(List.of(heading));
    report
        .path("data")
        .forEach(row -> rows.add(cells(row.path("name").asText("(none)"), row, scores)));
    rows.add(cells("Total", total, scores));
    Output.table(rows);
    if (report.path("has_more").asBoolean()) {
      Output.line(
          "These are "
              + limit
              + " of "
              + Output.plural(report.path("rows").asLong(), "row")
              + ". The total is of all.");
    }
  }

  private boolean isOfCalls() {
    return by.equals("model") || !hasTokens();
  }

  private boolean hasTokens() {
    return !by.equals("tool") && !by.equals("mcp_server");
  }

  private List<String> cells(String name, JsonNode row, List<String> scores) {
    var cells = new ArrayList<>(List.of(name, Output.count(row.path("turns"))));
    if (isOfCalls()) {
      cells.add(Output.count(row.path("calls")));
    }
    cells.add(String.format(Locale.ROOT, "%.1f%%", 100 * row.path("failure_rate").asDouble()));
    for (String percentile : List.of("p50_ms", "p95_ms", "p99_ms")) {
      cells.add(row.hasNonNull(percentile) ? Output.duration(row.get(percentile).asDouble()) : "-");
    }
    if (hasTokens()) {
      Stream.of("input_tokens", "cached_tokens", "output_tokens")
          .forEach(tokens -> cells.add(Output.count(row.path(tokens))));
      cells.add(Output.cost(row));
    }
    for (String score : scores) {
      JsonNode mean = row.path("scores").path(score);
      cells.add(mean.isNumber() ? String.format(Locale.ROOT, "%.2f", mean.asDouble()) : "-");
    }
    return cells;
  }
}
