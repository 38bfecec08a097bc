package dev.turngate.assemble;

import dev.turngate.assemble.OpenTurns.Due;
import dev.turngate.assemble.OpenTurns.Reason;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.TurnState;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Releases the turns that are due: it merges each with what was released of it before, and has it
 * published.
 */
final class Releaser {
  private static final Logger log = LoggerFactory.getLogger(Releaser.class);
  private static final int MAX_WAITS_ENDED_AT_ONCE = 1000;

  private final OpenTurns open;
  private final OpenSpans spans;
  private final ClosedTurns closed;
  private final TurnJournalWriter writer;
  private final Previewer previewer;
  private final Publisher publisher;
  private final FailingTurns failing;
  private final Assembler.Context context;

  Releaser(
      OpenTurns open,
      OpenSpans spans,
      ClosedTurns closed,
      TurnJournalWriter writer,
      Previewer previewer,
      Publisher publisher,
      FailingTurns failing,
      Assembler.Context context) {
    this.failing = failing;
    this.open = open;
    this.spans = spans;
    this.closed = closed;
    this.writer = writer;
    this.previewer = previewer;
    this.context = context;
    this.publisher = publisher;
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
      try {
        endWait(key, nowMillis);
      } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
        // Its spans have been released already, so the turn can wait for another round.
        log.error("Cannot end the wait for trace {}, and will try again", key.traceId().hex(), e);
        closed.stalled.postpone(key, nowMillis);
      }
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
    try {
      if (!publish(turn, part, reason, nowMillis)) {
        return false;
      }
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
      failing.giveUp(turn, e);
      part = List.copyOf(turn.records);
    }
    spans.remove(turn, part);
    previewer.released(turn);
    open.shrank(turn);
    return true;
  }

  private boolean publish(OpenTurn turn, List<OpenTurn.Held> part, Reason reason, long nowMillis)
      throws IOException {
    var history = TurnHistory.read(closed, turn.key);
    List<Span> arriving = spans.read(turn, part, history, closed);
    if (arriving.isEmpty()) {
      // Logs alone wait for their spans. Otherwise the spans were dropped, or the disk has damaged
      // them.
      return reason != Reason.WHOLE || turn.logs == null;
    }
    if (reason == Reason.WHOLE && context.responses().mayBeRepeats(turn.key, arriving)) {
      return false;
    }
    var update = new TurnUpdate(turn.key, arriving, history);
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
    int unrouted =
        publisher.publish(
            update,
            spans.logs(turn),
            kind,
            state,
            state != TurnState.STALLED,
            turn.openedMillis,
            part.get(part.size() - 1).origin());
    context.meters().released(update, reason, unrouted);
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
    publisher.publish(
        update,
        TurnLogs.NONE,
        Revision.Kind.CLOSED,
        TurnState.FINAL,
        update.turn.hasTop(),
        nowMillis,
        history.covered);
  }
}
