package dev.turngate.assemble;

import com.google.common.collect.Maps;
import dev.turngate.otlp.Slice;
import dev.turngate.route.Alert;
import dev.turngate.route.Routes;
import dev.turngate.route.Subject;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.TurnState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fires alerts. A turn is checked shortly after it grows, when its silence would make a condition
 * true, and when it is released. Unlike previews, no check is left out under load.
 */
final class Alerter {
  private static final Logger log = LoggerFactory.getLogger(Alerter.class);
  private static final long EVERY_MILLIS = 500;

  /** A check reads the whole turn, so a very large one is checked less often. */
  private static final int SPANS_PER_MILLI = 20;

  /** When a turn's latest span came, and when it is to be checked. */
  private record Watch(long grewMillis, long dueMillis) {}

  private final OpenTurns open;
  private final OpenSpans spans;
  private final ClosedTurns closed;
  private final TurnJournalWriter writer;
  private final Assembler.Context context;
  private final Map<TurnKey, Watch> watched = new HashMap<>();
  private List<Alert> alerts = List.of();
  private long roundMillis;

  Alerter(
      OpenTurns open,
      OpenSpans spans,
      ClosedTurns closed,
      TurnJournalWriter writer,
      Assembler.Context context) {
    this.open = open;
    this.spans = spans;
    this.closed = closed;
    this.writer = writer;
    this.context = context;
  }

  void grew(OpenTurn turn) {
    if (!alerts.isEmpty()) {
      watch(
          turn.key,
          turn.lastMillis,
          turn.lastMillis + (turn.spans + closed.spans(turn.key)) / SPANS_PER_MILLI);
    }
  }

  private void watch(TurnKey key, long grewMillis, long dueMillis) {
    watched.merge(
        key,
        new Watch(grewMillis, dueMillis),
        (known, added) -> new Watch(grewMillis, Math.min(known.dueMillis(), dueMillis)));
  }

  /** Returns once the alerts that it fired are durable. */
  void checkDue(long nowMillis) throws IOException {
    takeUp(context.routes().get().alerts());
    if (nowMillis - roundMillis < EVERY_MILLIS || watched.isEmpty()) {
      return;
    }
    roundMillis = nowMillis;
    for (TurnKey key :
        List.copyOf(Maps.filterValues(watched, watch -> watch.dueMillis() <= nowMillis).keySet())) {
      Watch watch = Objects.requireNonNull(watched.remove(key));
      try {
        check(key, watch.grewMillis());
      } catch (IOException | UncheckedIOException e) {
        watched.put(key, watch);
        throw e;
      } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
        log.debug("A turn cannot be checked for alerts; its release will report the cause", e);
      }
    }
    writer.flush();
  }

  /** After a start or a reload, every turn that can still change is due. */
  private void takeUp(List<Alert> configured) {
    if (!configured.equals(alerts)) {
      alerts = configured;
      alerts.forEach(alert -> context.meters().fired(alert.name));
      long idleMillis = context.settings().idleTimeout().toMillis();
      for (var stalled : closed.stalled.waiting().entrySet()) {
        Watch known = watched.get(stalled.getKey());
        watch(
            stalled.getKey(),
            known == null ? stalled.getValue() - idleMillis : known.grewMillis(),
            0);
      }
      open.all().forEach(turn -> watch(turn.key, turn.lastMillis, 0));
    }
  }

  private void check(TurnKey key, long grewMillis) throws IOException {
    OpenTurn turn = open.get(key);
    if (alerts.isEmpty() || (turn == null && !closed.stalled.waiting().containsKey(key))) {
      return;
    }
    var history = TurnHistory.read(closed, key);
    List<Span> arriving =
        turn == null ? List.of() : spans.read(turn, turn.nextPart(), history, closed);
    if (arriving.isEmpty() && !history.versions.hasSpans()) {
      return;
    }
    var trace = new TurnUpdate(key, arriving, history);
    boolean hasTop = context.stateOf(trace, writer.nowMillis()) != TurnState.STALLED;
    List<TurnUpdate> updates = TraceUpdate.turns(trace, closed);
    for (TurnUpdate update : updates) {
      boolean hasOwnTop =
          hasTop && (trace.turn.hasLocalTop() || updates.size() == 1 || update.turn.hasOwnTop());
      var lookup = new SpanLookup(update, closed);
      check(
          lookup,
          lookup.subject(turn != null && !(hasOwnTop && update.isWhole), hasOwnTop),
          updates.size() > 1 ? trace.turn.steps().size() : 0,
          hasOwnTop ? null : grewMillis);
    }
  }

  /** Checks a turn that is being released, and returns all the alerts that have fired for it. */
  Set<String> checkReleased(SpanLookup lookup, Subject turn, int traceSpans) throws IOException {
    return check(lookup, turn, traceSpans, null);
  }

  /**
   * {@code quietSinceMillis} is null for a turn whose silence does not count, because its top has
   * ended.
   */
  private Set<String> check(
      SpanLookup lookup, Subject turn, int traceSpans, @Nullable Long quietSinceMillis)
      throws IOException {
    Set<String> fired = closed.fired.of(lookup.update(), traceSpans > 0);
    if (alerts.isEmpty() || !turn.turn().summary().isAgentWork() || lookup.update().isForgotten) {
      return fired;
    }
    long sinceMillis = Objects.requireNonNullElse(quietSinceMillis, writer.nowMillis());
    long silence = writer.nowMillis() - sinceMillis;
    long longest =
        quietSinceMillis == null
            ? 0
            : context.settings().idleTimeout().plus(context.settings().maxPause()).toMillis();
    Set<String> all = new HashSet<>(fired);
    for (Alert alert : alerts) {
      OptionalLong at =
          fired.contains(alert.name) ? OptionalLong.empty() : alert.firesAt(turn, silence, longest);
      if (at.isPresent() && at.getAsLong() > silence) {
        watch(turn.key(), sinceMillis, sinceMillis + at.getAsLong());
      } else if (at.isPresent()) {
        fire(alert, lookup, turn, traceSpans, sinceMillis);
        all.add(alert.name);
      }
    }
    return all;
  }

  private void fire(Alert alert, SpanLookup lookup, Subject turn, int traceSpans, long sinceMillis)
      throws IOException {
    var release =
        new Revision.Release(
            turn.hasTop() ? TurnState.FINAL : TurnState.STALLED,
            Set.of(),
            Set.of(),
            traceSpans,
            Slice.EMPTY,
            Set.of(alert.name),
            Revision.Release.ORIGINAL);
    var revisions =
        new RevisionBuilder(
            lookup,
            release,
            turn.hasTop(),
            sinceMillis,
            context.routes().get(),
            context.dialects(),
            writer);
    revisions.addSummary(Revision.Kind.ALERT, Map.of(alert.exporter(), Routes.STRICTEST));
    revisions.finish(RevisionWriter.NOTHING_COVERED);
    context.meters().fired(alert.name).increment();
  }
}
