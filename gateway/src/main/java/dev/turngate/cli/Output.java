package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Text;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/**
 * The {@code --json} option, and printing for people. What came from a trace cannot steer the
 * terminal.
 */
final class Output {
  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  /** Returns whether it printed, which it does under {@code --json}. */
  boolean asJson(JsonNode value) {
    if (json) {
      line(value.toString());
    }
    return json;
  }

  static void line(String text) {
    System.out.println(Text.printable(text));
  }

  /** The first row is the heading. */
  static void table(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    rows.forEach(
        row ->
            Arrays.setAll(widths, i -> Math.max(widths[i], Text.printable(row.get(i)).length())));
    for (List<String> row : rows) {
      line(
          IntStream.range(0, widths.length)
              .mapToObj(i -> ("%-" + (widths[i] + 2) + "s").formatted(Text.printable(row.get(i))))
              .collect(Collectors.joining())
              .stripTrailing());
    }
  }

  static String count(JsonNode number) {
    return number.isNumber() ? String.format(Locale.ROOT, "%,d", number.asLong()) : "unknown";
  }

  /** Formats a cost, with a plus sign if some part of it is missing. */
  static String cost(JsonNode figures) {
    JsonNode cost = figures.path("cost");
    return cost.isNumber()
        ? String.format(
            Locale.ROOT,
            cost.asDouble() < 1 ? "%.4f%s" : "%,.2f%s",
            cost.asDouble(),
            figures.path("cost_partial").asBoolean() ? "+" : "")
        : "unknown";
  }

  static String plural(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  static String bytes(long bytes) {
    int unit = Math.min(4, Math.max(0, (63 - Long.numberOfLeadingZeros(bytes)) / 10));
    return unit == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, unit), " KMGT".charAt(unit));
  }

  static String duration(double millis) {
    if (millis < 1000) {
      return Math.round(millis) + " ms";
    }
    if (millis < 59_950) {
      return String.format(Locale.ROOT, "%.1f s", millis / 1000).replace(".0", "");
    }
    long seconds = Math.round(millis / 1000);
    long minutes = Math.round(millis / 60_000);
    long hours = Math.round(millis / 3_600_000);
    return seconds < 3600
        ? seconds / 60 + "m " + seconds % 60 + "s"
        : minutes < 48 * 60
            ? minutes / 60 + "h " + minutes % 60 + "m"
            : hours / 24 + "d " + hours % 24 + "h";
  }

  static String time(long millis) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss")
        .format(Instant.ofEpochMilli(millis).atZone(ZoneId.systemDefault()));
  }
}
