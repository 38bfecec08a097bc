package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Text;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a table for spreadsheets, in which no sender's text becomes a formula. */
final class Csv {
  static final String TYPE = "text/csv; charset=utf-8";

  /** Some spreadsheets split a line at semicolons, so the text after one can start a cell too. */
  private static final Pattern FORMULA =
      Pattern.compile("(^|;)(?=[\\s\\p{Z}\"]*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20])");

  private Csv() {}

  static byte[] write(List<String> headings, List<List<JsonNode>> rows) {
    return Stream.concat(
            Stream.of(headings.stream().map(Csv::text)),
            rows.stream().map(row -> row.stream().map(Csv::cell)))
        .map(cells -> cells.collect(Collectors.joining(",", "", "\r\n")))
        .collect(Collectors.joining())
        .getBytes(UTF_8);
  }

  private static String cell(JsonNode value) {
    return value.isTextual()
        ? text(value.textValue())
        : value.isNumber()
            ? value.decimalValue().stripTrailingZeros().toPlainString()
            : value.asText("");
  }

  /** The text may also be printed in a terminal, so its control characters become escapes. */
  private static String text(String text) {
    String inert = FORMULA.matcher(Text.printable(text)).replaceAll("$1'");
    return inert.matches("[\\w.:/@-]+") ? inert : '"' + inert.replace("\"", "\"\"") + '"';
  }
}
