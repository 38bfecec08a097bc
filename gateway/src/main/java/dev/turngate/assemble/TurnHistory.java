package dev.turngate.assemble;

import com.google.common.collect.Sets;
import dev.turngate.dialect.Facts;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TraceTurns;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.TurnState;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the turn journal remembers of a turn's earlier releases. */
final class TurnHistory {
  /** The facts of their spans, which the caller may add to. */
  final Versions versions = new Versions();

  /** The spans that a filter dropped, which the caller may add to. */
  final DroppedSpans dropped = new DroppedSpans();

  /** Only the history of a whole trace has this filled. */
  final RowLedger rows = new RowLedger();

  /** Whether earlier releases of the whole trace have been forgotten. */
  boolean isPartial;

  /** The most spans that the trace had at a finished release. */
  private int mostSpans;

  /** Every exporter that has been sent a part, with its latest privacy id. */
  final Map<String, Integer> destinations = new HashMap<>();

  /** Those of the exporters that were sent a part when the turn was known to be agent work. */
  final Set<String> agentDestinations = new HashSet<>();

  /** The states that the turn has been released in as agent work. */
  final Set<TurnState> states = EnumSet.noneOf(TurnState.class);

  /**
   * The spans of a release that a crash or a full disk cut short. The metrics have not counted
   * them.
   */
  final Set<Long> uncounted = new HashSet<>();

  /** Where the revisions are in the turn journal, newest first. */
  final List<Long> offsets = new ArrayList<>();

  /** The summary of the latest revision, or null if there is none. */
  @Nullable Summary summary;

  /** The exporters that the latest revision was withdrawn from. */
  Set<String> withdrawn = Set.of();

  /** The state of the latest finished release, or null if there is none. */
  @Nullable TurnState state;

  /** Whether some span was last released as part of a trace with no agent work. */
  boolean hasPlainSpans;

  /** Whether the turn has closed before, so that further spans are late. */
  boolean closed;

  /** The last intake record that the finished releases cover. */
  long covered = RevisionWriter.NOTHING_COVERED;

  /** For each span, the exporters that got it when it was new, and those that got it later. */
  private final Map<Long, Set<String>> sentTo = new HashMap<>();

  private final Map<Long, Set<String>> resentTo = new HashMap<>();

  private TurnHistory() {}

  static TurnHistory read(ClosedTurns closed, TurnKey key) throws IOException {
    var history = new TurnHistory();
    closed.recall(
        key,
        (revision, offset) -> {
          Optional.ofNullable(revision.tally())
              .ifPresent(tally -> history.rows.addOlder(revision, tally, offset));
          history.addOlder(
              revision, offset, FactsCodec.decode(revision.facts()), revision.coveredIntake());
        });
    history.isPartial =
        history.rows.isPartial()
            || history.mostSpans > history.versions.size()
            || history.versions.anyMatch(
                span -> span.isSpan() && !history.sentTo.containsKey(span.spanId()));
    return history;
  }

  /**
   * Reads a history for each of a trace's turns, however the spans were divided when they were
   * released. A revision without spans is of the turn in its session.
   */
  static List<TurnHistory> read(ClosedTurns closed, TurnKey key, TraceTurns turns)
      throws IOException {
    List<TurnHistory> histories =
        Stream.generate(TurnHistory::new).limit(turns.all().size()).toList();
    long[] covered = {RevisionWriter.NOTHING_COVERED};
    closed.recall(
        key,
        (revision, offset) -> {
          covered[0] = Math.max(covered[0], revision.coveredIntake());
          Map<Integer, List<Facts>> byTurn =
              turns.group(FactsCodec.decode(revision.facts()), Facts::spanId);
          if (revision.isEmpty()) {
            turns
                .inSession(revision.summary().sessionId())
                .ifPresent(turn -> byTurn.put(turn, List.of()));
          }
          byTurn.forEach(
              (turn, spans) -> histories.get(turn).addOlder(revision, offset, spans, covered[0]));
        });
    return histories;
  }

  private void addOlder(Revision revision, long offset, List<Facts> spans, long coveredIntake) {
    if (revision.kind() == Revision.Kind.ROWS) {
      return; // It repeats what other revisions have.
    }
    offsets.add(offset);
    if (summary == null) {
      summary = revision.summary();
      withdrawn = revision.release().withdrawn();
      dropped.add(revision.release().dropped());
    }
    covered = Math.max(covered, coveredIntake);
    boolean isFinished = covered != RevisionWriter.NOTHING_COVERED;
    state = state == null && isFinished ? revision.release().state() : state;
    mostSpans = Math.max(mostSpans, isFinished ? revision.traceSpans() : 0);
    closed |= isFinished && revision.kind() == Revision.Kind.CLOSED;
    revision.destinations().forEach(destinations::putIfAbsent);
    Set<String> exporters = revision.destinations().keySet();
    if (revision.summary().isAgentWork()) {
      agentDestinations.addAll(exporters);
      if (isFinished) {
        states.add(revision.release().state());
      }
    }
    for (Facts facts : spans) {
      hasPlainSpans |= !revision.summary().isAgentWork() && !versions.has(facts.spanId());
      versions.offer(facts);
      if (revision.kind() == Revision.Kind.RESENT) {
        resentTo.merge(
            facts.spanId(), exporters, (one, other) -> Set.copyOf(Sets.union(one, other)));
      } else if (revision.kind().isFirstDelivery()) {
        sentTo.put(facts.spanId(), exporters);
        if (!isFinished) {
          uncounted.add(facts.spanId());
        }
      }
    }
  }

  /** Visits each wanted span once, unless a better version has been added to {@link #versions}. */
  void forEachSpan(ClosedTurns closed, LongPredicate wanted, SpanLookup.Visitor visitor)
      throws IOException {
    Set<Long> visited = new HashSet<>();
    Predicate<Facts> isDue =
        facts ->
            versions.isWinner(facts)
                && wanted.test(facts.spanId())
                && !visited.contains(facts.spanId());
    for (long offset : offsets) {
      Revision revision = closed.read(offset);
      if (revision != null && FactsCodec.decode(revision.facts()).stream().anyMatch(isDue)) {
        visitor.accept(
            Span.in(revision).stream()
                .filter(span -> isDue.test(span.facts()) && visited.add(span.facts().spanId()))
                .toList());
      }
    }
  }

  /** Whether the exporter lacks one of the earlier spans. */
  boolean lacksAny(String exporter) {
    return summary != null
        && (!destinations.containsKey(exporter)
            || sentTo.keySet().stream().anyMatch(id -> lacks(exporter, id)));
  }

  boolean lacks(String exporter, long spanId) {
    Set<String> first = sentTo.get(spanId);
    return !destinations.containsKey(exporter)
        || (first != null
            && !first.contains(exporter)
            && !resentTo.getOrDefault(spanId, Set.of()).contains(exporter));
  }
}
