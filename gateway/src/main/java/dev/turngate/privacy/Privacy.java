package dev.turngate.privacy;

import com.google.common.collect.Sets;
import dev.turngate.otlp.Slice;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A route's privacy settings.
 *
 * @param drop whether only what is on the allow-list leaves
 * @param keep the attributes that leave under {@code drop} although they are not on the allow-list
 * @param keys patterns with {@code *}, for attributes and members of JSON whose values are masked
 * @param patterns in RE2's syntax
 * @param newHistoryOnly whether a call leaves without what its agent's previous call had
 */
public record Privacy(
    boolean drop,
    SortedSet<String> keep,
    SortedSet<String> keys,
    SortedSet<String> patterns,
    SortedSet<Secrets> builtIn,
    long maxValueBytes,
    boolean newHistoryOnly) {
  public static final Privacy NONE = dropping(false);

  /** Drops content, and does nothing else. */
  public static final Privacy DROP = dropping(true);

  /** Leaves room for the mark of a cut, and a few words. */
  public static final int LEAST_VALUE_BYTES = 64;

  private static Privacy dropping(boolean drop) {
    return new Privacy(
        drop,
        new TreeSet<>(),
        new TreeSet<>(),
        new TreeSet<>(),
        new TreeSet<>(),
        Long.MAX_VALUE,
        false);
  }

  /** Whether it replaces any text by key or by pattern. */
  public boolean masks() {
    return !keys.isEmpty() || !patterns.isEmpty() || !builtIn.isEmpty();
  }

  /** Lets out only what both would. */
  public Privacy and(Privacy other) {
    return new Privacy(
        drop || other.drop,
        drop && other.drop
            ? new TreeSet<>(Sets.intersection(keep, other.keep))
            : drop ? keep : other.keep,
        union(keys, other.keys),
        union(patterns, other.patterns),
        union(builtIn, other.builtIn),
        Math.min(maxValueBytes, other.maxValueBytes),
        newHistoryOnly || other.newHistoryOnly);
  }

  private static <T extends Comparable<T>> SortedSet<T> union(Set<T> one, Set<T> other) {
    var all = new TreeSet<>(one);
    all.addAll(other);
    return all;
  }

  /** Names these settings in a journal. It is the same in every process. */
  public int id() {
    return Slice.of(
            List.of(drop, keys, patterns, builtIn, maxValueBytes)
                + (newHistoryOnly ? " new" : "")
                + (keep.isEmpty() ? "" : " " + keep))
        .crc32c();
  }
}
