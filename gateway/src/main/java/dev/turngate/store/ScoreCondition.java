package dev.turngate.store;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A condition that one of a turn's scores must meet, such as {@code thumbs < 1}.
 *
 * @param operator as SQL writes it; null if any score of the name will do
 * @param operand a number to compare the value with, or text for the label
 */
public record ScoreCondition(String name, @Nullable String operator, Object operand) {
  private static final Pattern FORM =
      Pattern.compile("(?s)([^<>=!]++)(?:(<=|>=|==|!=|<|>|=)([^<>=!].*))?");
  private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d{1,18}(\\.\\d*)?|\\.\\d+)");

  /** Returns null if the text is no condition. */
  public static @Nullable ScoreCondition parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches()) {
      return null;
    }
    String name = parts.group(1).strip();
    if (parts.group(2) == null) {
      return new ScoreCondition(name, null, "");
    }
    String operator = parts.group(2).replace("==", "=");
    String operand = parts.group(3).strip();
    if (NUMBER.matcher(operand).matches()) {
      return new ScoreCondition(name, operator, Double.valueOf(operand));
    }
    return operator.equals("=") || operator.equals("!=")
        ? new ScoreCondition(name, operator, operand.replaceFirst("(?s)^\"(.*)\"$", "$1"))
        : null;
  }
}
