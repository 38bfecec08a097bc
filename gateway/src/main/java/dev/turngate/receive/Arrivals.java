package dev.turngate.receive;

import dev.turngate.access.Grant;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Text;
import java.time.Clock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What came lately and what was refused, for the person who sees no session and wonders why. It is
 * kept in memory only. Any thread may use it.
 */
public final class Arrivals {
  private static final int MAX_SOURCES = 50;
  private static final int MAX_REFUSALS = 20;
  private static final int MAX_CHARS = 300;

  /** No project has this name. Callers without a key are filed under it. */
  private static final String NOBODY = "";

  /** The spans of one service and instrumentation scope, and how many were given a type. */
  public record Source(
      String service, String scope, long spans, long recognised, long lastMillis) {}

  /** The same refusal, {@code count} times. */
  public record Refused(String path, int status, String cause, long count, long lastMillis) {}

  private final Clock clock;
  private final Map<String, Map<List<String>, Source>> sources = new HashMap<>();
  private final Map<String, Map<List<String>, Refused>> refusals = new HashMap<>();

  public Arrivals(Clock clock) {
    this.clock = clock;
  }

  public synchronized void came(String project, Envelope from, int spans, int recognised) {
    var known = sources.computeIfAbsent(project, absent -> new LinkedHashMap<>());
    List<String> key = List.of(from.service(), from.scopeName());
    Source before = known.remove(key);
    known.put(
        key,
        new Source(
            from.service(),
            from.scopeName(),
            spans + (before == null ? 0 : before.spans()),
            recognised + (before == null ? 0 : before.recognised()),
            clock.millis()));
    trim(known, MAX_SOURCES);
  }

  /**
   * Every project sees the refusals of callers without a key, so nothing that they sent is kept.
   */
  public synchronized void refused(
      @Nullable Grant caller, String path, int status, String message) {
    String project = caller == null ? NOBODY : caller.projects().get(0);
    String where = caller == null ? "" : Text.head(path, MAX_CHARS);
    String cause = Text.head(message, MAX_CHARS);
    var known = refusals.computeIfAbsent(project, absent -> new LinkedHashMap<>());
    Refused before = known.remove(List.of(where, cause));
    long count = before == null ? 1 : before.count() + 1;
    known.put(List.of(where, cause), new Refused(where, status, cause, count, clock.millis()));
    trim(known, MAX_REFUSALS);
  }

  private static void trim(Map<?, ?> oldestFirst, int most) {
    if (oldestFirst.size() > most) {
      oldestFirst.remove(oldestFirst.keySet().iterator().next());
    }
  }

  /** The latest first. */
  public synchronized List<Source> sources(String project) {
    return sources.getOrDefault(project, Map.of()).values().stream()
        .sorted(Comparator.comparingLong(Source::lastMillis).reversed())
        .toList();
  }

  /** The latest first. */
  public synchronized List<Refused> refusals(String project) {
    return Stream.of(project, NOBODY)
        .flatMap(each -> refusals.getOrDefault(each, Map.of()).values().stream())
        .sorted(Comparator.comparingLong(Refused::lastMillis).reversed())
        .toList();
  }
}
