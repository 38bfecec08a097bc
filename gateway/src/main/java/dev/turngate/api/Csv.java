package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Lists;
import dev.turngate.otlp.Text;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes a table for spreadsheets, in which no sender's text becomes a formula. */
public final class Csv {
  static final String TYPE = "text/csv; charset=utf-8";

  /** Some spreadsheets split a line at semicolons, so the text after one can start a cell too. */
  private static final Pattern FORMULA =
      Pattern.compile("(^|;)(?=[\\s\\p{Z}\"]*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20])");

  private Csv() {}

  static byte[] write(List<String> headings, List<List<JsonNode>> rows) {
    return (heading(headings) + rows.stream().map(Csv::line).collect(Collectors.joining()))
        .getBytes(UTF_8);
  }

  public static String heading(List<String> names) {
    return line(Lists.transform(names, TextNode::valueOf));
  }

  public static String line(List<? extends JsonNode> cells) {
    return cells.stream().map(Csv::cell).collect(Collectors.joining(",", "", "\r\n"));
  }

  private static String cell(JsonNode value) {
    return value.isTextual()
        ? text(value.textValue())
        : value.isNumber()
            ? value.decimalValue().stripTrailingZeros().toPlainString()
            : value.isContainerNode() ? text(value.toString()) : value.asText("");
  }

  /** The text may also be printed in a terminal, so its control characters become escapes. */
  private static String text(String text) {
    String inert = FORMULA.matcher(Text.printable(text)).replaceAll("$1'");
    return inert.matches("[\\w.:/@-]+") ? inert : '"' + inert.replace("\"", "\"\"") + '"';
  }
}
