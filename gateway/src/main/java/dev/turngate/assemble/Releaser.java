package dev.turngate.assemble;

import dev.turngate.assemble.OpenTurns.Due;
import dev.turngate.assemble.OpenTurns.Reason;
import dev.turngate.route.Routes;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.TurnState;
import java.io.IOException;
import java.util.List;

/**
 * Releases the turns that are due: it merges each with what was released of it before, routes it,
 * writes its revisions and counts it.
 */
final class Releaser {
  private static final int MAX_WAITS_ENDED_AT_ONCE = 1000;

  private final OpenTurns open;
  private final OpenSpans spans;
  private final ClosedTurns closed;
  private final TurnJournalWriter writer;
  private final Previewer previewer;
  private final Assembler.Context context;

  Releaser(
      OpenTurns open,
      OpenSpans spans,
      ClosedTurns closed,
      TurnJournalWriter writer,
      Previewer previewer,
      Assembler.Context context) {
    this.open = open;
    this.spans = spans;
    this.closed = closed;
    this.writer = writer;
    this.previewer = previewer;
    this.context = context;
  }

  /** Returns once their revisions are durable. */
  void releaseDue(long nowMillis) throws IOException {
    long maxBytes = context.lateBytes().getAsLong();
    for (OpenTurn largest; (largest = open.largestOver(maxBytes)) != null; writer.flush()) {
      release(largest, Reason.SIZE, nowMillis);
    }
    for (Due due; (due = open.nextDue(nowMillis)) != null; ) {
      OpenTurn turn = due.turn();
      long notBeforeMillis =
          due.reason() == Reason.WHOLE ? turn.worthAmendingAt(closed.spans(turn.key)) : 0;
      if (notBeforeMillis > nowMillis) {
        open.postpone(turn, notBeforeMillis);
      } else if (!release(turn, due.reason(), nowMillis)) {
        if (due.reason() == Reason.CAPACITY) {
          open.spare(turn);
        } else {
          open.awaitIdleTimeout(turn);
        }
      } else if (turn.records.isEmpty()) {
        writer.flushIfFull();
      } else {
        // The rest of the turn is merged with this part, which must be readable by then.
        writer.flush();
      }
    }
    writer.flush();
    for (TurnKey key :
        closed.stalled.due(
            nowMillis, context.stalledBytes().getAsLong(), MAX_WAITS_ENDED_AT_ONCE)) {
      endWait(key, nowMillis);
    }
    writer.flush();
  }

  /**
   * Returns false, and changes nothing, if the turn's spans show that the reason does not apply to
   * it.
   */
  private boolean release(OpenTurn turn, Reason reason, long nowMillis) throws IOException {
    if (reason == Reason.WHOLE && !turn.sawEntry && !closed.knows(turn.key)) {
      return false;
    }
    List<OpenTurn.Held> part = turn.nextPart();
    List<Span> arriving = spans.read(turn, part).view();
    // The spans are all gone only if the disk damaged them.
    if (!arriving.isEmpty()) {
      var update = new TurnUpdate(turn.key, arriving, TurnHistory.read(closed, turn.key));
      TurnState state = context.stateOf(update, nowMillis);
      boolean isWhole = update.isWhole && state != TurnState.STALLED;
      // Repeats alone leave nothing to wait for.
      if (reason == Reason.WHOLE && !isWhole && update.freshSpans > 0) {
        return false;
      }
      if (reason == Reason.CAPACITY && !turn.isAgentWork && update.turn.summary().isAgentWork()) {
        return false;
      }
      var kind = reason == Reason.SIZE ? Revision.Kind.PART : Revision.Kind.CLOSED;
      Verdict verdict =
          write(
              update,
              kind,
              state,
              state != TurnState.STALLED,
              turn.openedMillis,
              part.get(part.size() - 1).origin());
      context
          .meters()
          .released(
              update,
              reason,
              update.history.summary == null
                  && verdict.destinations().isEmpty()
                  && update.freshSpans > 0);
    }
    spans.remove(turn, part);
    previewer.released(turn);
    open.shrank(turn);
    return true;
  }

  /**
   * Makes a turn final whose top has not come in time. A span with a remote parent is now taken for
   * the top.
   */
  private void endWait(TurnKey key, long nowMillis) throws IOException {
    if (open.has(key)) {
      closed.stalled.postpone(key, nowMillis);
      return;
    }
    var history = TurnHistory.read(closed, key);
    if (!history.versions.hasSpans()) {
      closed.stalled.remove(key); // The disk has damaged it.
      return;
    }
    var update = new TurnUpdate(key, List.of(), history);
    boolean hasTop =
        update.turn.hasLocalTop()
            || update.turn.remoteTopService() != null
            || update.turn.steps().stream()
                .allMatch(step -> step.parent() != null || step.isEntry());
    write(update, Revision.Kind.CLOSED, TurnState.FINAL, hasTop, nowMillis, history.covered);
  }

  /** Routes the turn, writes its revisions and counts what its agents did. */
  private Verdict write(
      TurnUpdate update,
      Revision.Kind kind,
      TurnState state,
      boolean hasTop,
      long sinceMillis,
      long covered)
      throws IOException {
    var lookup = new SpanLookup(update, closed);
    Routes routes = context.routes().get();
    Verdict verdict =
        Verdict.of(
            update,
            lookup.subject(false, hasTop),
            kind == Revision.Kind.CLOSED && update.isWhole && hasTop,
            routes);
    var release =
        new Revision.Release(
            state, verdict.withdrawn(), update.turn.calledServices(), Revision.Release.ORIGINAL);
    var revisions =
        new RevisionBuilder(lookup, release, sinceMillis, routes, context.dialects(), writer);
    revisions.addRelease(verdict, kind);
    revisions.finish(covered);
    context.meters().agents.count(update, state, hasTop);
    return verdict;
  }
}
