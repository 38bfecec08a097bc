package dev.turngate.assemble;

import dev.turngate.otlp.Slice;
import dev.turngate.route.Routes;
import dev.turngate.route.Subscription;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnState;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows open turns to the exporters that want them: once a second, those that have grown. A preview
 * does a turn's work again, so previews share a small allowance. Under load, most turns close
 * without one.
 */
final class Previewer {
  private static final Logger log = LoggerFactory.getLogger(Previewer.class);
  private static final long EVERY_MILLIS = 1000;
  private static final long SPANS_A_ROUND = 1000;
  private static final long BYTES_PER_SPAN = 4096;

  /** Writing a turn's rows costs the store as much as this many of its spans do. */
  private static final long SPANS_PER_TURN = 20;

  private final OpenSpans spans;
  private final ClosedTurns closed;
  private final TurnJournalWriter writer;
  private final Assembler.Context context;
  private final AssemblyClock clock;
  private final Set<OpenTurn> grown = new LinkedHashSet<>();
  private long roundMillis;

  /** A large turn overdraws the allowance, and the next rounds pay that back. */
  private long allowance;

  Previewer(
      OpenSpans spans,
      ClosedTurns closed,
      TurnJournalWriter writer,
      Assembler.Context context,
      AssemblyClock clock) {
    this.spans = spans;
    this.closed = closed;
    this.writer = writer;
    this.context = context;
    this.clock = clock;
    roundMillis = clock.nowMillis();
  }

  void grew(OpenTurn turn) {
    grown.add(turn);
  }

  void released(OpenTurn turn) {
    grown.remove(turn);
  }

  void previewDue() throws IOException {
    long rounds = (clock.nowMillis() - roundMillis) / EVERY_MILLIS;
    Routes routes = context.routes().get();
    if (rounds == 0 || !routes.anyNeeds(Subscription::wantsPreviews)) {
      return;
    }
    roundMillis = clock.nowMillis();
    allowance = Math.min(SPANS_A_ROUND, allowance + rounds * SPANS_A_ROUND);
    // Each of the node's partitions has an allowance, and together they show no more turns than one
    // would.
    long perTurn = SPANS_PER_TURN * context.assemblerCount().getAsInt();
    for (var turns = grown.iterator(); allowance > 0 && turns.hasNext(); turns.remove()) {
      OpenTurn turn = turns.next();
      allowance -=
          perTurn
              + Math.max(
                  turn.spans,
                  (turn.bytes - (turn.reader == null ? 0 : turn.reader.keptBytes()))
                      / BYTES_PER_SPAN);
      // A turn that has been released is stored for good, and does not open there again.
      if (!closed.knows(turn.key)) {
        try {
          preview(turn, routes);
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
          log.debug("A turn has no preview; its release will report the cause", e);
        }
      }
    }
    writer.flush();
  }

  /** Shows the spans that have not been shown, if a route would take the turn as it stands. */
  private void preview(OpenTurn turn, Routes routes) throws IOException {
    List<Span> all = spans.read(turn, turn.records).view();
    if (all.size() <= turn.previewed) {
      return;
    }
    var trace = new TurnUpdate(turn.key, all, TurnHistory.read(closed, turn.key));
    if (!trace.turn.summary().isAgentWork()) {
      return;
    }
    boolean hasTop = context.stateOf(trace, clock.nowMillis()) != TurnState.STALLED;
    Set<Long> unshown =
        all.subList(turn.previewed, all.size()).stream()
            .map(span -> span.facts().spanId())
            .collect(Collectors.toSet());
    List<TurnUpdate> updates = TraceUpdate.turns(trace, closed);
    int traceSpans = updates.size() > 1 ? trace.turn.steps().size() : 0;
    for (TurnUpdate update : updates) {
      List<Span> fresh =
          update.fresh.stream().filter(span -> unshown.contains(span.facts().spanId())).toList();
      var lookup = new SpanLookup(update, closed);
      Map<String, Integer> viewers =
          fresh.isEmpty()
              ? new HashMap<>()
              : routes.judge(lookup.subject(true, hasTop && update.turn.hasOwnTop()), false);
      viewers.keySet().removeIf(exporter -> !routes.needs(exporter, Subscription::wantsPreviews));
      if (!viewers.isEmpty()) {
        var release =
            new Revision.Release(
                TurnState.FINAL,
                Set.of(),
                Set.of(),
                traceSpans,
                Slice.EMPTY,
                closed.fired.of(update, traceSpans > 0),
                Revision.Release.ORIGINAL);
        var revisions =
            new RevisionBuilder(
                lookup, release, hasTop, turn.openedMillis, routes, context.dialects(), writer);
        revisions.addPreview(fresh, viewers);
        revisions.finish(RevisionWriter.NOTHING_COVERED);
        turn.previewed = all.size();
      }
    }
  }
}
