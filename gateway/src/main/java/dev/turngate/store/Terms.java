package dev.turngate.store;

import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Text;
import java.text.Normalizer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a turn is found by: words, and tags that stand for one exact value each. */
final class Terms {
  /** Longer runs, such as encoded files, are cut to this. */
  private static final int MAX_WORD_CHARS = 64;

  /**
   * PostgreSQL indexes at most 1 MB of a row. Only a turn with thousands of steps has more than
   * this.
   */
  private static final int MAX_CHARS = 200_000;

  private final Set<String> terms = new LinkedHashSet<>();

  Terms project(String project) {
    return tag('p', project);
  }

  Terms outcome(String outcome) {
    return tag('o', outcome);
  }

  Terms model(String model) {
    return tag('m', model);
  }

  Terms agent(String agentId) {
    return tag('a', agentId);
  }

  Terms tool(String name) {
    return tag('t', name);
  }

  Terms server(String label) {
    return tag('s', label);
  }

  /** A turn may mention another's span, so this is no word. */
  Terms span(long id) {
    return exact("§i" + Long.toHexString(id) + "§");
  }

  Terms response(String id) {
    return tag('r', id);
  }

  /** Adds a term that is folded already. */
  Terms exact(String word) {
    terms.add(word);
    return this;
  }

  Terms looped() {
    return tag('l', "");
  }

  /** No word has a section sign, and the stemmer leaves alone what ends in one. */
  private Terms tag(char kind, String value) {
    Slice text = Slice.of(value);
    terms.add(
        "§"
            + kind
            + Integer.toUnsignedString(text.crc32c(), 36)
            + "x"
            + Integer.toUnsignedString(value.hashCode(), 36)
            + "§");
    return this;
  }

  /** Folds case and accents. In scripts without spaces, each character is a word. */
  Terms words(@Nullable String text) {
    if (text == null) {
      return this;
    }
    var word = new StringBuilder();
    String folded = Normalizer.normalize(text, Normalizer.Form.NFKD).toLowerCase(Locale.ROOT);
    for (int at = 0, c; at < folded.length(); at += Character.charCount(c)) {
      c = folded.codePointAt(at);
      if (standsAlone(c)) {
        finish(word);
        finish(word.appendCodePoint(c));
      } else if (Character.isLetterOrDigit(c)
          || Character.getType(c) == Character.COMBINING_SPACING_MARK) {
        word.appendCodePoint(c);
      } else if (Character.getType(c) != Character.NON_SPACING_MARK) {
        finish(word);
      }
    }
    finish(word);
    return this;
  }

  private static boolean standsAlone(int codePoint) {
    return codePoint >= 0xE00
        && switch (Character.UnicodeScript.of(codePoint)) {
          case HAN, HIRAGANA, KATAKANA, THAI, LAO, KHMER, MYANMAR -> true;
          default -> Character.getType(codePoint) == Character.OTHER_SYMBOL;
        };
  }

  private void finish(StringBuilder word) {
    if (word.length() > 0) {
      terms.add(Text.head(word.toString(), MAX_WORD_CHARS));
      word.setLength(0);
    }
  }

  /** Returns the terms as one text for the index. */
  String text() {
    String all = String.join(" ", terms);
    return all.length() <= MAX_CHARS ? all : all.substring(0, all.lastIndexOf(' ', MAX_CHARS));
  }

  List<String> list() {
    return List.copyOf(terms);
  }
}
