package dev.turngate.store;

import com.google.common.base.CharMatcher;
import dev.turngate.search.Query;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a prefix with terms that FTS5 finds sooner. It reads every row of a prefix before it
 * yields one, but only as many of a whole term as are asked for. So each word that has the prefix
 * is named in full. Terms with a digit are mostly ids, which are many and have few rows, so they
 * stay under prefixes that take in no word.
 */
final class Completions {
  /** The terms of an index, in order. */
  interface Terms {
    /** Returns the first term within these bounds, if there is one. */
    @Nullable String first(String from, String to) throws SQLException;
  }

  /** A prefix that needs more is left to FTS5. */
  private static final int MAX_LOOKUPS = 1000;

  static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  private Completions() {}

  /** Returns terms and longer prefixes that together match what this prefix does. */
  static List<String> of(String prefix, Terms index) throws SQLException {
    String start = prefix.substring(0, prefix.length() - Query.PREFIX.length());
    var words = new TreeSet<>(List.of(start));
    var beforeDigits = new ArrayList<String>();
    String passed = start;
    for (int lookups = 0; lookups < MAX_LOOKUPS; lookups++) {
      String next = index.first(passed + " ", start + LAST_CHARACTER);
      if (next == null) {
        return Stream.concat(
                words.stream(), beforeDigits.stream().flatMap(letters -> idsAfter(letters, words)))
            .distinct()
            .toList();
      }
      int digit = DIGIT.indexIn(next, start.length());
      if (digit < 0) {
        words.add(next);
        passed = next;
      } else {
        beforeDigits.add(next.substring(0, digit));
        passed = next.substring(0, digit) + "9" + LAST_CHARACTER;
      }
    }
    return List.of(prefix);
  }

  /**
   * Returns the shortest prefixes that take in these letters with any digit after them, and no
   * word.
   */
  private static Stream<String> idsAfter(String letters, NavigableSet<String> words) {
    for (int end = 0; end < letters.length(); ) {
      end = letters.offsetByCodePoints(end, 1);
      String shorter = letters.substring(0, end);
      String word = words.ceiling(shorter);
      if (word == null || !word.startsWith(shorter)) {
        return Stream.of(shorter + Query.PREFIX);
      }
    }
    return IntStream.range(0, 10).mapToObj(digit -> letters + digit + Query.PREFIX);
  }
}
