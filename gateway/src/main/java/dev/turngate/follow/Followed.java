package dev.turngate.follow;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What is known of one hosted session. Its public fields are saved as JSON, under these names. */
final class Followed {
  /** A root turn that has ended, and may still change. */
  static final class Watched {
    public long endedMillis;

    /** When its trace was first seen, or 0. */
    public long publishedMillis;

    public long changedMillis;

    /** Digests of its usage in the list of turns, and of the trace that was passed on. */
    public int usage;

    public int trace;

    /** The ids of the spans that were passed on. */
    public Set<Long> spans = new TreeSet<>();

    long checkedMillis;
  }

  /** A digest of the session's entry in the list. */
  public int listed;

  public long activeMillis;

  /** Up to these ids, turns and traces are done with. */
  public @Nullable String turnCursor;

  public @Nullable String traceCursor;

  /**
   * When the turn at the cursor was made. It stands in for a cursor that the API no longer takes.
   */
  public long cursorSeconds;

  public Map<String, Watched> turns = new TreeMap<>();

  long dueMillis;
  int failures;
}
