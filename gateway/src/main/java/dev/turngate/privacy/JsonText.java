package dev.turngate.privacy;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.turngate.content.Trees;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rewrites the values in a string that holds JSON, so that it stays JSON. */
final class JsonText {
  private JsonText() {}

  /**
   * Returns the same string if nothing changed, and null if it is not JSON.
   *
   * @param hides whether a member's whole value is masked, by its name
   * @param change applied to each name, string and number
   * @param maxChars once the result is longer, the rest is not read and the same string is returned
   */
  static @Nullable String rewrite(
      String text, Predicate<String> hides, UnaryOperator<String> change, long maxChars) {
    if (!startsAsJson(text)) {
      return null;
    }
    var rewritten = new StringWriter();
    boolean changed = false;
    try (JsonParser in = JsonToProto.JSON.createParser(text);
        JsonGenerator out = JsonToProto.JSON.createGenerator(rewritten)) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        changed |= copy(in, out, hides, change);
        if (rewritten.getBuffer().length() + (long) out.getOutputBuffered() > maxChars) {
          return text;
        }
      }
    } catch (IOException e) {
      return null;
    }
    return changed ? Text.clean(rewritten.toString()) : text;
  }

  /** This does the same without a limit, and is quicker if the text stays as it is, as most do. */
  static @Nullable String readThenRewrite(
      String text, Predicate<String> hides, UnaryOperator<String> change) {
    if (!startsAsJson(text)) {
      return null;
    }
    try (JsonParser in = JsonToProto.JSON.createParser(text)) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        if (hasText(token)) {
          String before = in.getText();
          if ((token == JsonToken.FIELD_NAME && hides.test(before))
              || !change.apply(before).equals(before)) {
            return rewrite(text, hides, change, Long.MAX_VALUE);
          }
        }
      }
      return text;
    } catch (IOException e) {
      return null;
    }
  }

  private static boolean startsAsJson(String text) {
    int start = 0;
    while (start < Math.min(20, text.length() - 1) && Character.isWhitespace(text.charAt(start))) {
      start++;
    }
    return Trees.startsAsJson(text, start);
  }

  private static boolean hasText(JsonToken token) {
    return token == JsonToken.FIELD_NAME || token == JsonToken.VALUE_STRING || token.isNumeric();
  }

  private static boolean copy(
      JsonParser in, JsonGenerator out, Predicate<String> hides, UnaryOperator<String> change)
      throws IOException {
    JsonToken token = in.currentToken();
    if (!hasText(token)) {
      out.copyCurrentEvent(in);
      return false;
    }
    String before = in.getText();
    String after = change.apply(before);
    if (token == JsonToken.FIELD_NAME) {
      out.writeFieldName(after);
      if (hides.test(before)) {
        in.nextToken();
        in.skipChildren();
        out.writeString(Masker.MASK);
        return true;
      }
    } else if (token.isNumeric() && after.equals(before)) {
      out.writeNumber(before);
    } else {
      out.writeString(after);
    }
    return !after.equals(before);
  }
}
