package dev.turngate.assemble;

import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Usage;
import dev.turngate.route.Routes;
import dev.turngate.route.Subject;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Turn;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An open turn's spans set against what was released of it before, and the revisions they make. */
final class Release {
  private final OpenTurn open;
  private final ClosedTurns closed;
  private final Routes routes;
  private final Dialects dialects;
  private final Versions versions = new Versions();
  private final Turn turn;
  private final boolean whole;
  private final int arrived;
  private final int freshSpans;
  private final List<Span> fresh = new ArrayList<>();
  private final List<Span> changed = new ArrayList<>();

  /** Of the earlier revisions: the latest summary, and who took them. */
  private @Nullable Summary before;

  private final @Nullable Turn earlier;

  private final Map<String, Integer> earlierTakers = new HashMap<>();
  private boolean late;

  /** Those that took it when it was known to be agent work. */
  private final Set<String> agentTakers = new HashSet<>();

  /** Whether its source says that it was released before, too long ago to be remembered here. */
  private final boolean isForgotten;

  private Map<String, Integer> takers = Map.of();

  /** There must be at least one span. */
  Release(OpenTurn open, List<Span> spans, ClosedTurns closed, Routes routes, Dialects dialects)
      throws IOException {
    this.dialects = dialects;
    this.open = open;
    this.closed = closed;
    this.routes = routes;
    arrived = count(spans);
    closed.recall(
        open.key,
        revision -> {
          FactsCodec.decode(revision.facts()).forEach(versions::offer);
          before = before == null ? revision.summary() : before;
          revision.takers().forEach(earlierTakers::putIfAbsent);
          if (revision.summary().isAgentWork()) {
            agentTakers.addAll(revision.takers().keySet());
          }
          late |= revision.kind() == Revision.Kind.CLOSED;
        });
    earlier =
        versions.size() > (versions.has(0) ? 1 : 0) ? new Turn(open.key.traceId(), versions) : null;
    Set<Long> forgotten = forgotten(spans);
    isForgotten = !forgotten.isEmpty();
    boolean isNew = versions.size() == 0 && !isForgotten;
    for (Span span : spans) {
      long id = span.facts().spanId();
      (!isNew && (versions.has(id) || forgotten.contains(id)) ? changed : fresh).add(span);
    }
    for (Span span : spans) {
      versions.offer(span.facts());
    }
    if (!isNew || versions.size() < spans.size()) {
      fresh.removeIf(span -> !versions.won(span.facts()));
      changed.removeIf(span -> !versions.won(span.facts()));
    }
    freshSpans = count(fresh);
    turn = new Turn(open.key.traceId(), versions);
    whole = turn.isWhole();
  }

  /**
   * The spans whose source has handed over an earlier version, which is neither remembered nor
   * here.
   */
  private Set<Long> forgotten(List<Span> spans) {
    Set<Long> ids = new HashSet<>();
    for (Span span : spans) {
      if (span.passedOn() && !versions.has(span.facts().spanId())) {
        ids.add(span.facts().spanId());
      }
    }
    if (!ids.isEmpty()) {
      spans.stream()
          .filter(span -> !span.passedOn())
          .forEach(span -> ids.remove(span.facts().spanId()));
    }
    return ids;
  }

  /** Repeats alone leave nothing to wait for. */
  boolean isReady() {
    return freshSpans() == 0 || whole;
  }

  /** How many spans have an id that was not seen before. */
  int freshSpans() {
    return freshSpans;
  }

  int repeatedSpans() {
    return arrived - freshSpans();
  }

  private static int count(List<Span> spans) {
    int count = 0;
    for (Span span : spans) {
      count += span.facts().isSpan() ? 1 : 0;
    }
    return count;
  }

  void count(AgentMeters meters, Revision.Kind kind) {
    if (turn.summary().isAgentWork() && !isForgotten) {
      boolean counted =
          earlier != null && earlier.summary().isAgentWork() && (late || earlier.isWhole());
      meters.count(
          open.key.project(), earlier, turn, !counted && (kind == Revision.Kind.CLOSED || whole));
    }
  }

  /** After {@link #revisions}: whether this is a new turn that no route takes. */
  boolean isUnrouted() {
    return before == null && takers.isEmpty() && freshSpans() > 0;
  }

  List<Revision> revisions(Revision.Kind kind, long nowMillis, long covered, long intakeEnd)
      throws IOException {
    var chunks = newChunks();
    if (!fresh.isEmpty() || !changed.isEmpty()) {
      takers = routes.judge(subject(false), kind == Revision.Kind.CLOSED && whole);
      // Late spans follow their turn. If it now matches another route, both have their say on
      // privacy.
      earlierTakers.forEach(
          (exporter, mark) -> {
            // A verdict on what looked like a plain trace does not carry over to agent work.
            if (takers.containsKey(exporter)
                || agentTakers.contains(exporter)
                || !turn.summary().isAgentWork()) {
              takers.merge(exporter, mark, (now, was) -> now.equals(was) ? was : Routes.STRICTEST);
            }
          });
      if (before != null) {
        resend(before, chunks);
      }
      chunks.add(changed, Revision.Kind.AMENDED, takers, late, this::resolved);
      chunks.add(
          fresh,
          freshSpans() == 0 ? Revision.Kind.AMENDED : kind,
          takers,
          late,
          wouldCountTwice() ? this::uncounted : this::resolved);
    }
    return chunks.covering(covered, nowMillis, intakeEnd);
  }

  /** Gives the earlier spans to the exporters that take the turn only now. */
  private void resend(Summary earlier, Chunks chunks) throws IOException {
    Map<String, Integer> newcomers = new HashMap<>(takers);
    newcomers.keySet().removeAll(earlierTakers.keySet());
    // The store passed over them while they looked like any other trace's.
    Map<String, Integer> store = new HashMap<>(takers);
    store
        .keySet()
        .removeIf(
            name ->
                !name.equals(routes.store())
                    || newcomers.containsKey(name)
                    || earlier.isAgentWork()
                    || !turn.summary().isAgentWork());
    if (newcomers.isEmpty() && store.isEmpty()) {
      return;
    }
    Revision.Kind kind = newcomers.isEmpty() ? Revision.Kind.AMENDED : Revision.Kind.RESENT;
    newcomers.putAll(store);
    Set<Long> sent = new HashSet<>();
    chunks.add(changed, kind, newcomers, false, this::resolved);
    closed.recall(
        open.key,
        revision ->
            chunks.add(
                Span.in(revision).stream()
                    .filter(
                        span -> versions.isWinner(span.facts()) && sent.add(span.facts().spanId()))
                    .toList(),
                kind,
                newcomers,
                false,
                this::resolved));
  }

  /** Shows the store some of the spans, if a route would take the turn as it stands. */
  List<Revision> preview(List<Span> unseen, long nowMillis, long intakeEnd) throws IOException {
    var chunks = newChunks();
    String store = routes.store();
    if (store != null
        && turn.summary().isAgentWork()
        && routes.judge(subject(true), false).containsKey(store)) {
      chunks.add(
          unseen, Revision.Kind.OPEN, Map.of(store, Routes.STRICTEST), false, this::resolved);
    }
    return chunks.coveringNothing(nowMillis, intakeEnd);
  }

  private Subject subject(boolean isOpen) {
    return new Subject(open.key, turn, isOpen, this::resource);
  }

  private Chunks newChunks() {
    return new Chunks(
        open,
        turn,
        routes,
        routes.masks() && turn.summary().isAgentWork()
            ? new SourceFinder(turn, dialects, this::find)
            : null);
  }

  private Map<String, String> resource(Step step) {
    try {
      List<Span> found = find(Set.of(step.id()));
      return found.isEmpty() ? Map.of() : found.get(0).item().envelope().resourceAttributes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the winning version of each of these spans, from this release or an earlier one. */
  private List<Span> find(Set<Long> spanIds) throws IOException {
    Map<Long, Span> found = new HashMap<>();
    Predicate<Facts> wanted =
        facts ->
            spanIds.contains(facts.spanId())
                && !found.containsKey(facts.spanId())
                && versions.isWinner(facts);
    Consumer<List<Span>> search =
        spans ->
            spans.stream()
                .filter(span -> wanted.test(span.facts()))
                .forEach(span -> found.put(span.facts().spanId(), span));
    search.accept(fresh);
    search.accept(changed);
    if (found.size() < spanIds.size()) {
      closed.recall(
          open.key,
          revision ->
              search.accept(
                  FactsCodec.decode(revision.facts()).stream().anyMatch(wanted)
                      ? Span.in(revision)
                      : List.of()));
    }
    return List.copyOf(found.values());
  }

  /** Whether an earlier span went out with a total that these spans are part of. */
  private boolean wouldCountTwice() {
    return before != null
        && routes.normalizesAny(earlierTakers.keySet())
        && before.usage().known()
                + fresh.stream()
                    .filter(span -> span.facts().isSpan())
                    .mapToLong(span -> resolved(span.facts().spanId()).usage().known())
                    .sum()
            > turn.summary().usage().known();
  }

  private Facts resolved(long spanId) {
    return Objects.requireNonNull(turn.step(spanId)).resolved();
  }

  private Facts uncounted(long spanId) {
    Facts facts = resolved(spanId);
    return facts.with(facts.type(), Usage.NONE, facts.metadata(), facts.words());
  }
}
