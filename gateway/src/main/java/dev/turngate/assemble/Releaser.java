package dev.turngate.assemble;

import dev.turngate.assemble.OpenTurns.Due;
import dev.turngate.assemble.OpenTurns.Reason;
import dev.turngate.route.Routes;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.util.List;

/**
 * Releases the turns that are due: it merges each with what was released of it before, routes it,
 * writes its revisions and counts it.
 */
final class Releaser {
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
    for (Due due; (due = open.nextDue(nowMillis)) != null; ) {
      OpenTurn turn = due.turn();
      long notBeforeMillis =
          due.reason() == Reason.WHOLE ? turn.worthAmendingAt(closed.spans(turn.key)) : 0;
      if (notBeforeMillis > nowMillis) {
        open.postpone(turn, notBeforeMillis);
      } else if (!release(turn, due.reason())) {
        open.awaitIdleTimeout(turn);
      } else if (writer.bytes() >= Assembler.STEP_BYTES || !turn.records.isEmpty()) {
        // The rest of a turn is merged with its earlier parts, which must be readable by then.
        writer.flush();
      }
    }
    writer.flush();
  }

  /**
   * Returns false, and changes nothing, if the turn is due only as a whole one and is not whole.
   */
  private boolean release(OpenTurn turn, Reason reason) throws IOException {
    if (reason == Reason.WHOLE && !turn.sawEntry && !closed.knows(turn.key)) {
      return false;
    }
    List<OpenTurn.Held> part = turn.nextPart();
    List<Span> arriving = spans.read(turn, part).view();
    // The spans are all gone only if the disk damaged them.
    if (!arriving.isEmpty()) {
      var update = new TurnUpdate(turn.key, arriving, TurnHistory.read(closed, turn.key));
      // Repeats alone leave nothing to wait for.
      if (reason == Reason.WHOLE && !update.isWhole && update.freshSpans > 0) {
        return false;
      }
      var kind =
          reason == Reason.SIZE || reason == Reason.AGE ? Revision.Kind.PART : Revision.Kind.CLOSED;
      var lookup = new SpanLookup(update, closed);
      Routes routes = context.routes().get();
      var revisions = new RevisionBuilder(turn, lookup, routes, context.dialects());
      boolean isUnrouted = false;
      if (!update.changesNothing()) {
        Verdict verdict =
            Verdict.of(
                update,
                lookup.subject(false),
                kind == Revision.Kind.CLOSED && update.isWhole,
                routes);
        revisions.addRelease(verdict, kind);
        isUnrouted =
            update.history.summary() == null
                && verdict.destinations().isEmpty()
                && update.freshSpans > 0;
      }
      writer.add(
          revisions.build(
              part.get(part.size() - 1).origin(), writer.nowMillis(), writer.intakeEnd()));
      context.meters().released(update, reason, kind, isUnrouted);
    }
    spans.remove(turn, part);
    previewer.released(turn);
    open.shrank(turn);
    return true;
  }
}
