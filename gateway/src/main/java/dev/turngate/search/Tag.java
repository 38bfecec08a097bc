package dev.turngate.search;

import dev.turngate.otlp.Slice;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The kinds of term that stand for one exact value each. No word has their section signs. */
public enum Tag {
  PROJECT("p"),
  SESSION("c"),
  /** The id of a turn or of its trace. */
  ID("x"),
  RESPONSE("r"),
  OUTCOME("o"),
  LOOPED("l"),
  ROOT_AGENT("b"),
  AGENT("a"),
  MODEL("m"),
  TOOL("t"),
  SERVER("s");

  /** As the name of a model, tool or server, this stands for all of them. */
  public static final String ANY = "*";

  /** Every tag's term starts and ends with this. */
  static final String MARK = "§";

  /** The start of a span's term, with which no other term starts. */
  static final String SPAN_PREFIX = MARK + "i";

  private static final Pattern HEX_ID = Pattern.compile("(?:turn_)?(\\p{XDigit}{32})");

  private final String letter;

  Tag(String letter) {
    this.letter = letter;
  }

  public String of(String value) {
    return term(letter, spelling(value));
  }

  /** Returns the term for a failed call of this model, tool or server. */
  public String ofFailed(String name) {
    return term("f" + letter, name);
  }

  private String spelling(String value) {
    if (this == AGENT) {
      return value.toLowerCase(Locale.ROOT);
    }
    Matcher hex = HEX_ID.matcher(value);
    return this == ID && hex.matches() ? hex.group(1).toLowerCase(Locale.ROOT) : value;
  }

  public static String ofSpan(long id) {
    return SPAN_PREFIX + Long.toHexString(id) + MARK;
  }

  /** Returns the terms for everything that this text could be the id of. */
  public static List<String> ofAnyId(String id) {
    var terms = new ArrayList<>(List.of(SESSION.of(id), ID.of(id), RESPONSE.of(id)));
    if (id.matches("\\p{XDigit}{16}")) {
      terms.add(ofSpan(HexFormat.fromHexDigitsToLong(id)));
    }
    return terms;
  }

  private static String term(String kind, String value) {
    return MARK
        + kind
        + Integer.toUnsignedString(Slice.of(value).crc32c(), 36)
        + "x"
        + Integer.toUnsignedString(value.hashCode(), 36)
        + MARK;
  }
}
