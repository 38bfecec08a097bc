package dev.turngate.search;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A turn's row in the search index, which is terms with spaces between. The turn's own come first,
 * and then a section for each step, which begins with the step's {@link Tag#ofSpan tag}. The words
 * of a text stay in order, so that phrases can be checked and a hit can be traced to its step.
 */
public record Document(String text) {
  /** This ends each text, so that no phrase runs on into the next. */
  static final String END_OF_TEXT = " |";

  /** A tool's arguments follow this, and end its section. */
  static final String ARGUMENTS = " ||";

  private static final Splitter SECTIONS =
      Splitter.on(Pattern.compile("(?= " + Tag.SPAN_PREFIX + ")"));

  /** Returns its terms without the tags and ids, which say nothing of their own. */
  public List<String> words() {
    return Splitter.on(' ')
        .splitToStream(text)
        .filter(term -> !term.startsWith(Tag.MARK) && !term.startsWith(Words.ID_MARK))
        .toList();
  }

  /** Returns the terms of the arguments that it has, by their tool's span id. */
  public Map<Long, String> arguments() {
    Map<Long, String> arguments = new HashMap<>();
    for (String section : SECTIONS.split(text)) {
      int at = section.indexOf(ARGUMENTS);
      if (at >= 0) {
        arguments.put(
            spanId(section),
            section.substring(at + ARGUMENTS.length(), section.length() - END_OF_TEXT.length()));
      }
    }
    return arguments;
  }

  /**
   * Returns the span id of the first step that meets the most of the words, and then of the tags.
   * It is 0 if the turn's own terms meet as many.
   */
  public long bestStep(Query words, Query tags) {
    long best = 0;
    long most = -1;
    for (String section : SECTIONS.split(text)) {
      long met = words.countMet(section) * (tags.clauses().size() + 1) + tags.countMet(section);
      if (met > most) {
        best = most < 0 ? 0 : spanId(section);
        most = met;
      }
    }
    return best;
  }

  private static long spanId(String section) {
    int start = 1 + Tag.SPAN_PREFIX.length();
    return Long.parseUnsignedLong(section, start, section.indexOf(Tag.MARK, start), 16);
  }
}
