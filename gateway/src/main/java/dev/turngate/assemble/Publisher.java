package dev.turngate.assemble;

import dev.turngate.route.Routes;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Routes each turn of a released trace, writes its revisions and counts what its agents did. */
record Publisher(ClosedTurns closed, TurnJournalWriter writer, Assembler.Context context) {
  private record Judged(TurnUpdate update, TurnState state, boolean hasTop) {
    boolean isNews() {
      return !update.changesNothing() || state != update.history.state;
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
    Set<String> calledServices = trace.turn.calledServices();
    int unrouted = 0;
    for (int i = 0; i < turns.size(); i++) {
      Judged turn = turns.get(i);
      TurnUpdate update = turn.update();
      var lookup = new SpanLookup(update, closed);
      Verdict verdict =
          Verdict.of(
              update,
              lookup.subject(false, turn.hasTop()),
              kind == Revision.Kind.CLOSED && trace.isWhole && turn.hasTop(),
              routes);
      var release =
          new Revision.Release(
              turn.state(),
              verdict.withdrawn(),
              calledServices,
              updates.size() > 1 ? trace.turn.steps().size() : 0,
              trace.history.dropped.encode(),
              Revision.Release.ORIGINAL);
      var revisions =
          new RevisionBuilder(lookup, release, sinceMillis, routes, context.dialects(), writer);
      revisions.addRelease(verdict, kind, logs);
      revisions.finish(i == turns.size() - 1 ? covered : RevisionBuilder.NOTHING_COVERED);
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
