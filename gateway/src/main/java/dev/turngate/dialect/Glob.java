package dev.turngate.dialect;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pattern in which {@code *} is any text. It never backtracks, whatever a sender names a span.
 */
public record Glob(List<String> pieces) {
  public static Glob of(String pattern) {
    return new Glob(List.of(pattern.split("\\*", -1)));
  }

  public boolean matches(@Nullable String text) {
    String first = pieces.get(0);
    if (text == null || pieces.size() == 1 || !text.startsWith(first)) {
      return first.equals(text);
    }
    int at = first.length();
    for (String piece : pieces.subList(1, pieces.size() - 1)) {
      at = text.indexOf(piece, at);
      if (at < 0) {
        return false;
      }
      at += piece.length();
    }
    String last = pieces.get(pieces.size() - 1);
    return text.length() - last.length() >= at && text.endsWith(last);
  }
}
