package dev.turngate.turn;

import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The summary of a whole turn, and some of its spans that are new.
 *
 * @param sinceMillis when the first of the spans released with it arrived; for a copy, when the
 *     original was made
 * @param count 0 when all were repeats, or when only the trace's own facts are new
 * @param resolved a {@link Resolution}, if some exporter normalizes
 * @param sources spans outside the body that its enrichment was read from, if some route masks
 * @param body an export request with the enriched spans
 * @param newHistory the same without what each call repeats, if some route wants that and it
 *     differs
 * @param tally its rows, if some destination writes tables
 */
public record Revision(
    TurnKey key,
    long timeMillis,
    long coveredIntake,
    long intakeEnd,
    long sinceMillis,
    Kind kind,
    Map<String, Integer> destinations,
    Release release,
    Summary summary,
    int count,
    Compressed facts,
    Compressed resolved,
    Sources sources,
    Compressed body,
    @Nullable Compressed newHistory,
    @Nullable Tally tally)
    implements ExportRecord {
  /**
   * What all revisions of one release have in common.
   *
   * @param withdrawn the exporters that have some of the turn and get no more, because no route to
   *     them matches now
   * @param calledServices the services whose callers have reported spans of this turn
   * @param traceSpans if the trace holds several turns, how many spans they have together;
   *     otherwise 0
   * @param dropped some of the trace's spans that a filter dropped, for the sake of their late
   *     children
   * @param alerts the alerts that have fired for the turn; an alert's own revision has only that
   *     one
   * @param copyOf for a revision that was written again only to be remembered for longer, the
   *     offset that it first had
   */
  public record Release(
      TurnState state,
      Set<String> withdrawn,
      Set<String> calledServices,
      int traceSpans,
      Slice dropped,
      Set<String> alerts,
      long copyOf) {
    public static final long ORIGINAL = -1;

    /** Whether the trace holds other turns too. */
    public boolean isOneOfSeveral() {
      return traceSpans > 0;
    }

    public boolean isCopy() {
      return copyOf != ORIGINAL;
    }
  }

  /** Stored by position: add new kinds at the end. */
  public enum Kind {
    /** New spans of a turn that has closed. */
    CLOSED,
    /** New spans of a turn that is too large to wait for. */
    PART,
    /** Spans that were handed on before. Only the store takes them: providers would count both. */
    AMENDED,
    /** A preview of a turn that is open, for the store alone. Its spans come again. */
    OPEN,
    /** Earlier spans of a turn, for exporters whose route matches only now. */
    RESENT,
    /**
     * An alert has fired. It has no spans, and {@code sinceMillis} is when the turn's silence
     * began.
     */
    ALERT,
    /** The turn's own row and rows of earlier spans, for one exporter that writes tables. */
    ROWS;

    /** Whether the revision's destinations get these spans for the first time, and for good. */
    public boolean isFirstDelivery() {
      return this == CLOSED || this == PART || this == RESENT;
    }
  }

  /**
   * Spans that no exporter gets, with their facts. They show whether a route's privacy hides a
   * derived value.
   */
  public record Sources(Compressed facts, Compressed body) {
    public static final Sources NONE = new Sources(Compressed.EMPTY, Compressed.EMPTY);
  }

  @Override
  public Signal signal() {
    return Signal.TRACES;
  }

  /**
   * Returns the revision as one exporter gets it, without what only the gateway may see. It has
   * destinations only if it is routed there.
   */
  public Revision forExporter(
      String exporter,
      Summary newSummary,
      Compressed newFacts,
      Compressed newBody,
      @Nullable Tally newTally) {
    return new Revision(
        key,
        timeMillis,
        coveredIntake,
        intakeEnd,
        sinceMillis,
        kind,
        destinations.containsKey(exporter) ? destinations : Map.of(),
        release,
        newSummary,
        count,
        newFacts,
        Compressed.EMPTY,
        Sources.NONE,
        newBody,
        null,
        newTally);
  }

  /**
   * Returns a copy that no exporter takes. {@code origin} is the offset that the revision was first
   * written at.
   */
  public Revision copy(long origin, TurnState state, long nowMillis, long newIntakeEnd) {
    return new Revision(
        key,
        nowMillis,
        coveredIntake,
        newIntakeEnd,
        releasedMillis(),
        kind,
        destinations,
        new Release(
            state,
            release.withdrawn(),
            release.calledServices(),
            release.traceSpans(),
            release.dropped(),
            release.alerts(),
            origin),
        summary,
        count,
        facts,
        resolved,
        sources,
        body,
        newHistory,
        tally);
  }

  /**
   * Returns a revision that takes back some of this one's rows from an exporter, as part of a later
   * release.
   */
  public Revision retraction(
      String exporter,
      Tally rows,
      Compressed spans,
      Release later,
      long nowMillis,
      long newIntakeEnd) {
    return new Revision(
        key,
        nowMillis,
        -1,
        newIntakeEnd,
        sinceMillis,
        Kind.ROWS,
        Map.of(exporter, Objects.requireNonNull(destinations.get(exporter))),
        later,
        summary,
        count,
        facts,
        Compressed.EMPTY,
        sources,
        spans,
        null,
        rows);
  }

  /** Returns the revision as a route with {@code history: new} takes it. */
  public Revision withNewHistoryOnly() {
    return newHistory == null
        ? this
        : new Revision(
            key,
            timeMillis,
            coveredIntake,
            intakeEnd,
            sinceMillis,
            kind,
            destinations,
            release,
            summary,
            count,
            facts,
            resolved,
            sources,
            newHistory,
            null,
            tally);
  }

  /** Returns how many spans the whole trace has. */
  public int traceSpans() {
    return release.isOneOfSeveral()
        ? release.traceSpans()
        : (int) summary.figures().get(Figure.SPANS);
  }

  /** Returns when the revision was first written. */
  public long releasedMillis() {
    return release.isCopy() ? sinceMillis : timeMillis;
  }

  /** Returns the session's id, or null while the top that may name it is missing. */
  public @Nullable String knownSessionId() {
    return (release.state() != TurnState.STALLED && summary.isAgentWork())
            || summary.namesSession(key.traceId())
        ? summary.sessionId()
        : null;
  }

  /**
   * Whether the spans are surely of the session that they name, and of no other turn of their
   * trace.
   */
  public boolean isKnownToBeInItsSession() {
    return summary.namesSession(key.traceId())
        && (summary.outcome() != Outcome.INCOMPLETE || release.isOneOfSeveral());
  }

  /** Whether it only says what intake is covered. */
  public boolean isEmpty() {
    return count == 0 && facts.plainBytes() == 0 && kind != Kind.ALERT && kind != Kind.ROWS;
  }
}
