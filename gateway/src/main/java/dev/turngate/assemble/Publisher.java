package dev.turngate.assemble;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Requests;
import dev.turngate.route.Routes;
import dev.turngate.route.Subject;
import dev.turngate.route.Subscription;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Tally;
import dev.turngate.turn.TurnState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Routes each turn of a released trace, writes its revisions and counts what its agents did. */
record Publisher(
    ClosedTurns closed, TurnJournalWriter writer, Alerter alerter, Assembler.Context context) {
  private record Judged(TurnUpdate update, TurnState state, boolean hasTop) {
    /**
     * A turn's summary changes without a span of its own if some of its spans move to another turn.
     */
    boolean isNews() {
      return !update.changesNothing()
          || state != update.history.state
          || !update.turn.summary().equals(update.history.summary);
    }
  }

  /**
   * Returns how many new turns no route took. {@code state} and {@code hasTop} are the whole
   * trace's.
   */
  int publish(
      TurnUpdate trace,
      TurnLogs logs,
      Revision.Kind kind,
      TurnState state,
      boolean hasTop,
      long sinceMillis,
      long covered)
      throws IOException {
    Routes routes = context.routes().get();
    List<TurnUpdate> updates = TraceUpdate.turns(trace, closed);
    List<Judged> turns = judge(trace, updates, state, hasTop);
    var verdicts = new IdentityHashMap<TurnUpdate, Verdict>(turns.size());
    for (Judged turn : turns) {
      Subject subject = new SpanLookup(turn.update(), closed).subject(false, turn.hasTop());
      verdicts.put(
          turn.update(),
          Verdict.of(
              turn.update(),
              subject,
              kind == Revision.Kind.CLOSED && trace.isWhole && turn.hasTop(),
              routes));
    }
    Set<String> calledServices = trace.turn.calledServices();
    int traceSpans = updates.size() > 1 ? trace.turn.steps().size() : 0;
    boolean isRemembered = !trace.history.isPartial && !trace.isForgotten;
    int unrouted = 0;
    for (int i = 0; i < turns.size(); i++) {
      Judged turn = turns.get(i);
      TurnUpdate update = turn.update();
      var lookup = new SpanLookup(update, closed);
      Verdict verdict = Objects.requireNonNull(verdicts.get(update));
      var release =
          new Revision.Release(
              turn.state(),
              verdict.withdrawn(),
              calledServices,
              traceSpans,
              trace.history.dropped.encode(),
              alerter.checkReleased(lookup, lookup.subject(false, turn.hasTop()), traceSpans),
              Revision.Release.ORIGINAL);
      var revisions =
          new RevisionBuilder(
              lookup, release, turn.hasTop(), sinceMillis, routes, context.dialects(), writer);
      for (String exporter : verdict.destinations().keySet()) {
        if (isRemembered
            && routes.needs(exporter, Subscription::wantsRows)
            && update.turn.summary().isAgentWork()) {
          RowLedger.Changes changes =
              trace.history.rows.settle(
                  exporter, update, turn.hasTop(), sessionsOf(exporter, updates, verdicts));
          retract(exporter, changes, release);
          revisions.addRows(
              changes.dueSteps(), changes.isTurnDue(), verdict.only(Set.of(exporter)));
        }
      }
      revisions.addRelease(verdict, kind, logs, isRemembered);
      revisions.finish(i == turns.size() - 1 ? covered : RevisionWriter.NOTHING_COVERED);
      unrouted +=
          update.history.summary == null
                  && verdict.destinations().isEmpty()
                  && update.freshSpans > 0
              ? 1
              : 0;
    }
    turns.forEach(
        turn -> context.meters().agents.count(turn.update(), turn.state(), turn.hasTop()));
    return unrouted;
  }

  /**
   * Returns the sessions of the turns whose rows the exporter has as they are, or is about to get.
   */
  private static Set<String> sessionsOf(
      String exporter, List<TurnUpdate> turns, Map<TurnUpdate, Verdict> verdicts) {
    return turns.stream()
        .filter(
            turn ->
                !verdicts.containsKey(turn)
                    || verdicts.get(turn).destinations().containsKey(exporter))
        .map(turn -> turn.turn.summary())
        .filter(Summary::isAgentWork)
        .map(Summary::sessionId)
        .collect(Collectors.toSet());
  }

  private void retract(String exporter, RowLedger.Changes changes, Revision.Release release)
      throws IOException {
    for (long offset : Sets.union(changes.staleTurns(), changes.staleSteps().keySet())) {
      Revision given = closed.read(offset);
      Tally tally = given == null ? null : given.tally();
      if (given != null && tally != null) {
        List<Facts> stale = FactsCodec.decode(tally.steps());
        stale.removeIf(row -> !changes.staleSteps().containsEntry(offset, row.spanId()));
        var rows = new Tally(FactsCodec.encode(stale), tally.turnRow(), tally.hasTop(), true);
        // The rows need only their spans' names, unless masks have to check the values against the
        // spans.
        Compressed body =
            context.routes().get().masks()
                ? given.body()
                : Compressed.of(
                    Requests.encode(
                        Lists.transform(
                            Requests.items(given.body().plain()), span -> span.withoutLarge(0))));
        writer.add(
            List.of(
                given.retraction(
                    exporter, rows, body, release, writer.nowMillis(), writer.intakeEnd())));
        writer.flushIfFull();
      }
    }
  }

  /**
   * Returns the turns that need a revision. The last one's state is remembered for the trace, so a
   * turn that still waits comes last.
   */
  private static List<Judged> judge(
      TurnUpdate trace, List<TurnUpdate> updates, TurnState state, boolean hasTop) {
    if (updates.size() == 1) {
      return List.of(new Judged(trace, state, hasTop));
    }
    boolean hasEnded = trace.turn.hasLocalTop();
    var turns = new ArrayList<Judged>();
    for (TurnUpdate update : updates) {
      boolean sharesTop = hasEnded || update.turn.hasOwnTop();

      turns.add(
          new Judged(
              update,
              sharesTop || trace.endsWait ? state : TurnState.STALLED,
              hasTop && sharesTop));
    }
    turns.sort(Comparator.comparing(turn -> turn.state() == TurnState.STALLED));
    turns.subList(0, turns.size() - 1).removeIf(turn -> !turn.isNews());
    return turns;
  }
}
