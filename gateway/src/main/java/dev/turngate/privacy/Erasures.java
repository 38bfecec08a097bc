package dev.turngate.privacy;

import com.google.common.collect.Sets;
import dev.turngate.content.Events;
import dev.turngate.dialect.Enriched;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.score.ScoreEvents;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TurnKey;
import io.opentelemetry.proto.logs.v1.LogRecord;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has been erased, and must reach no exporter. It holds digests alone, and never changes.
 *
 * <p>An erasure names a pair of metadata, and covers the turns with that pair that had begun by
 * then. Their traces and scores are remembered too, since a late span, a log or a score does not
 * repeat the pair.
 */
public final class Erasures {
  public static final Erasures NONE = new Erasures(Map.of(), Map.of(), new long[0]);

  private static final Key PROJECT = Key.of("turngate.project");
  private static final String ANY_SESSION = "";

  /**
   * One stored row. {@code key} is that of the pair, or empty if the digest is of a trace or a
   * score.
   */
  public record Entry(String project, String key, long digest, long erasedMillis) {
    public static Entry ofPair(String project, String key, String value, long erasedMillis) {
      return new Entry(project, key, Erasures.digest(project, key, value), erasedMillis);
    }

    /** The first entry covers whatever of the trace is not known to be another session's. */
    public static List<Entry> ofTurn(
        TurnKey trace, String sessionId, List<String> scoreIds, long erasedMillis) {
      return Stream.concat(
              Stream.of(ANY_SESSION, sessionId).map(session -> Erasures.digest(trace, session)),
              scoreIds.stream().map(id -> scoreDigest(trace.project(), id)))
          .map(digest -> new Entry(trace.project(), "", digest, erasedMillis))
          .toList();
    }
  }

  /** For each project that has erasures, the keys of their pairs. */
  private final Map<String, Set<String>> keys;

  /** For the digest of each pair, when it was last erased. */
  private final Map<Long, Long> pairs;

  /** These digests are sorted. */
  private final long[] traces;

  private Erasures(Map<String, Set<String>> keys, Map<Long, Long> pairs, long[] traces) {
    this.keys = keys;
    this.pairs = pairs;
    this.traces = traces;
  }

  public Erasures with(List<Entry> entries) {
    Map<String, Set<String>> moreKeys = new HashMap<>(keys);
    Map<Long, Long> morePairs = new HashMap<>(pairs);
    for (Entry entry : entries) {
      if (!entry.key().isEmpty()) {
        moreKeys.merge(
            entry.project(),
            Set.of(entry.key()),
            (known, added) -> Set.copyOf(Sets.union(known, added)));
        morePairs.merge(entry.digest(), entry.erasedMillis(), Math::max);
      }
    }
    return new Erasures(
        moreKeys,
        morePairs,
        LongStream.concat(
                LongStream.of(traces),
                entries.stream().filter(entry -> entry.key().isEmpty()).mapToLong(Entry::digest))
            .sorted()
            .toArray());
  }

  /** These digests are stored, so they must never change. */
  private static long digest(String project, String key, String value) {
    return Slice.of(project + "\0" + key + "\0" + value).sha256().buffer().getLong();
  }

  private static long digest(TurnKey trace, String sessionId) {
    return digest(trace.project(), "", trace.traceId().hex() + sessionId);
  }

  private static long scoreDigest(String project, String id) {
    return digest(project, "", "score " + id);
  }

  public boolean concern(String project) {
    return keys.containsKey(project);
  }

  public boolean cover(Revision revision) {
    return cover(
            revision.key(),
            revision.isKnownToBeInItsSession() ? revision.summary().sessionId() : ANY_SESSION)
        || coverPair(revision.key().project(), revision.summary(), revision.sinceMillis());
  }

  /** {@code sinceMillis} is when its spans began to arrive. */
  public boolean coverPair(String project, Summary turn, long sinceMillis) {
    return coverPair(
        project,
        turn.metadata()::get,
        Math.min(sinceMillis, TimeUnit.NANOSECONDS.toMillis(turn.startNanos())));
  }

  private boolean coverPair(
      String project, Function<String, @Nullable String> metadata, long beganMillis) {
    for (String key : keys.getOrDefault(project, Set.of())) {
      String value = metadata.apply(key);
      if (value != null
          && beganMillis <= pairs.getOrDefault(digest(project, key, value), Long.MIN_VALUE)) {
        return true;
      }
    }
    return false;
  }

  private boolean cover(TurnKey trace, String sessionId) {
    return concern(trace.project()) && Arrays.binarySearch(traces, digest(trace, sessionId)) >= 0;
  }

  /**
   * Whether a log record is of an erased trace or score, or has an erased pair among its
   * attributes.
   */
  public boolean coverLog(String project, Item log) {
    int field = LogRecord.TRACE_ID_FIELD_NUMBER;
    String scoreId = ScoreEvents.idOf(log);
    return (scoreId != null && Arrays.binarySearch(traces, scoreDigest(project, scoreId)) >= 0)
        || cover(
            new TurnKey(project, TraceId.of(new Fields(log.bytes(), field).bytes(field))),
            ANY_SESSION)
        || coverAttributes(
            project,
            Attributes.of(log.bytes(), LogRecord.ATTRIBUTES_FIELD_NUMBER),
            Events.timeOf(log));
  }

  private boolean coverAttributes(String project, Attributes attributes, long timeNanos) {
    return coverPair(
        project, key -> attributes.text(Key.of(key)), TimeUnit.NANOSECONDS.toMillis(timeNanos));
  }

  /** The same for a parked item, whose project is known only if it is a span that says it. */
  public boolean coverParked(Signal signal, Item item) {
    if (signal != Signal.TRACES) {
      return signal == Signal.LOGS
          && keys.keySet().stream().anyMatch(project -> coverLog(project, item));
    }
    var span = new SpanView(item);
    String named = span.attributes().text(PROJECT);
    String session =
        Objects.requireNonNullElse(span.attributes().text(Enriched.SESSION_ID), ANY_SESSION);
    return (named == null ? keys.keySet() : Set.of(named))
        .stream()
            .anyMatch(
                project ->
                    cover(new TurnKey(project, span.traceId()), session)
                        || coverAttributes(project, span.attributes(), span.startNanos()));
  }
}
