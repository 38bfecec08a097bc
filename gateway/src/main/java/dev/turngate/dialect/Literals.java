package dev.turngate.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a JSON parser refuses: a Python {@code repr}, and JSON that a length limit cut short.
 * An object such as {@code Message(role='user')} becomes its keyword arguments.
 */
public final class Literals {
  /** The member that holds the name of an object's class. */
  public static final String CLASS = "__class__";

  private static final int MAX_DEPTH = 64;
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final int MAX_WORD_CHARS = 100;
  private static final CharMatcher LETTER =
      CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('A', 'Z')).precomputed();
  private static final CharMatcher IN_NAME =
      LETTER.or(CharMatcher.anyOf("_0123456789")).precomputed();
  private static final CharMatcher IN_WORD = IN_NAME.or(CharMatcher.anyOf(".+-")).precomputed();
  private static final Pattern START =
      Pattern.compile("\\s*(?:[\\[{]|[A-Z]\\w{1,60}+\\(|[a-z_]{1,30}+=)");

  /** An enum's member has its value after a colon. Other objects in angle brackets have none. */
  private static final Pattern OPAQUE = Pattern.compile("<(?:[\\w.]+: '([^']*)'|[^>]{0,500})>");

  private final String text;
  private int at;
  private boolean broken;

  private Literals(String text) {
    this.text = text;
  }

  /** Returns the list or object that the text holds, or a missing node if it is something else. */
  public static JsonNode parse(String text) {
    if (!START.matcher(text).lookingAt()) {
      return NODES.missingNode();
    }
    var in = new Literals(text.strip());
    // Pydantic prints an object as its fields alone.
    JsonNode value = in.keyword() != null ? in.fields(NODES.objectNode(), '\0', 0) : in.value(0);
    return in.broken || in.hasMore() || !value.isContainerNode() ? NODES.missingNode() : value;
  }

  private JsonNode value(int depth) {
    broken |= depth > MAX_DEPTH;
    if (!hasMore()) {
      return NODES.nullNode();
    }
    char first = text.charAt(at++);
    return switch (first) {
      case '{' -> members(depth + 1);
      case '[', '(' -> list(first == '[' ? ']' : ')', depth + 1);
      case '"', '\'' -> NODES.textNode(string(first));
      default -> {
        at--;
        yield first == '<' ? opaque() : word(depth + 1);
      }
    };
  }

  private JsonNode members(int depth) {
    ObjectNode object = NODES.objectNode();
    while (isBefore('}')) {
      String name = value(depth).asText();
      broken |= hasMore() && !take(':');
      object.set(name, value(depth));
    }
    return object;
  }

  private JsonNode list(char end, int depth) {
    ArrayNode list = NODES.arrayNode();
    while (isBefore(end)) {
      list.add(value(depth));
    }
    return list;
  }

  private JsonNode fields(ObjectNode object, char end, int depth) {
    while (isBefore(end)) {
      String keyword = keyword();
      at = keyword == null ? at : text.indexOf('=', at) + 1;
      object.set(keyword == null ? "_" + object.size() : keyword, value(depth));
    }
    return object;
  }

  /** Returns the name of the keyword argument that starts here, without a leading underscore. */
  private @Nullable String keyword() {
    int from = text.startsWith("_", at) ? at + 1 : at;
    int end = endOf(IN_NAME, from);
    return text.startsWith("=", end) && LETTER.matches(text.charAt(from))
        ? text.substring(from, end)
        : null;
  }

  private int endOf(CharMatcher run, int from) {
    int end = from;
    while (end < text.length() && end - from < MAX_WORD_CHARS && run.matches(text.charAt(end))) {
      end++;
    }
    return end;
  }

  private JsonNode opaque() {
    Matcher opaque = OPAQUE.matcher(text).region(at, text.length());
    broken |= !opaque.lookingAt();
    at = broken ? at : opaque.end();
    return broken || opaque.group(1) == null ? NODES.nullNode() : NODES.textNode(opaque.group(1));
  }

  private JsonNode word(int depth) {
    String word = text.substring(at, endOf(IN_WORD, at));
    if (word.isEmpty()) {
      broken = true;
      return NODES.nullNode();
    }
    at += word.length();
    if (text.startsWith("(", at)) {
      at++;
      return fields(NODES.objectNode().put(CLASS, word), ')', depth);
    }
    return switch (word) {
      case "True", "true", "False", "false" -> NODES.booleanNode(Boolean.parseBoolean(word));
      case "None", "null" -> NODES.nullNode();
      default -> {
        Long whole = Longs.tryParse(word);
        Double real = whole == null ? Doubles.tryParse(word) : null;
        // A name with a dot is a constant. One without is a word of ordinary text, unless it was
        // cut.
        broken |= whole == null && real == null && word.indexOf('.', 1) < 0 && hasMore();
        yield whole != null ? NODES.numberNode(whole) : NODES.numberNode(real);
      }
    };
  }

  private String string(char quote) {
    var out = new StringBuilder();
    while (at < text.length()) {
      char next = text.charAt(at++);
      if (next == quote) {
        break;
      } else if (next != '\\') {
        out.append(next);
      } else if (at < text.length()) {
        unescape(text.charAt(at++), out);
      }
    }
    return out.toString();
  }

  private void unescape(char kind, StringBuilder out) {
    int digits = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
    int end = Math.min(text.length(), at + digits);
    Integer code = Ints.tryParse(text.substring(at, end), 16);
    at = end;
    int control = "ntrbf".indexOf(kind);
    if (digits == 0) {
      out.append(control < 0 ? kind : "\n\t\r\b\f".charAt(control));
    } else if (code != null && end < text.length() && Character.isValidCodePoint(code)) {
      out.appendCodePoint(code);
    }
  }

  /** Skips a comma, and returns whether another element comes before the given end. */
  private boolean isBefore(char end) {
    take(',');
    return !take(end) && hasMore();
  }

  private boolean take(char wanted) {
    boolean found = hasMore() && text.charAt(at) == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private boolean hasMore() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
    return at < text.length() && !broken;
  }
}
