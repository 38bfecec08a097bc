package dev.turngate.turn;

import com.google.common.collect.Lists;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.ParentLink;
import dev.turngate.dialect.SpanType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Divides a trace whose root agents name different sessions into a turn for each session. The spans
 * that belong to none of them, such as a batch job's own, make one more.
 */
final class SessionSplit {
  /** No session has this id. It stands for the spans that belong to no session. */
  private static final String REST = "";

  private final Turn trace;
  private final List<Step> steps;

  /** For each step, the step on it or above it whose session counts. A root also looks below it. */
  private final Map<Step, Step> namedBy = new HashMap<>();

  private final Map<Step, String> sessionOf = new HashMap<>();

  private SessionSplit(Turn trace) {
    this.trace = trace;
    steps = trace.steps();
  }

  /** Returns the spans of each turn, or no list at all if the trace is one turn. */
  static List<Versions> of(Turn trace) {
    Facts ofTrace = trace.ofTrace();
    boolean isNamedAsAWhole = ofTrace != null && ofTrace.get(Fact.SESSION_ID) != null;
    return isNamedAsAWhole || !namesSeveralSessions(trace)
        ? List.of()
        : new SessionSplit(trace).divide();
  }

  private static boolean namesSeveralSessions(Turn trace) {
    for (Step step : trace.steps()) {
      String session = step.facts.get(Fact.SESSION_ID);
      if (session != null && !session.equals(trace.summary().sessionId())) {
        return true;
      }
    }
    return false;
  }

  private List<Versions> divide() {
    findNames();
    Set<String> sessions = sessions();
    if (sessions.size() < 2 || mayLackAnAgentAbove()) {
      return List.of();
    }
    assign(sessions);
    Map<String, Versions> turns = new LinkedHashMap<>();
    for (Step step : steps) {
      Facts facts = trace.versions().get(step.id());
      boolean isTop =
          step.parent != null
              && step.top.isEntry()
              && !Objects.equals(sessionOf.get(step), sessionOf.get(step.parent));
      turns
          .computeIfAbsent(sessionOf.get(step), first -> new Versions())
          .offer(
              isTop && facts.parentLink() == ParentLink.LOCAL
                  ? facts.withParentLink(ParentLink.SHARED)
                  : facts);
    }
    List<Versions> all = List.copyOf(turns.values());
    Optional.ofNullable(trace.ofTrace()).ifPresent(all.get(0)::offer);
    return all;
  }

  private void findNames() {
    for (Step step : steps) {
      Optional.ofNullable(namedBy.get(step.parent)).ifPresent(above -> namedBy.put(step, above));
      if (step.facts.get(Fact.SESSION_ID) != null) {
        namedBy.merge(
            step.root == null ? step : step.root,
            step,
            BinaryOperator.minBy(Summariser.BY_SESSION_KEY));
      }
    }
  }

  private String nameOf(Step step) {
    Step source = namedBy.get(step.root == null ? step : step.root);
    return source == null ? REST : Objects.requireNonNull(source.facts.get(Fact.SESSION_ID));
  }

  /**
   * Returns the sessions that get a turn. Work that lacks its parent may belong to a root that is
   * still running. Once the trace's first span has ended, its parent was probably lost instead.
   */
  private Set<String> sessions() {
    boolean hasEnded = trace.hasLocalTop();
    return steps.stream()
        .filter(
            step ->
                step.top.isEntry() ? step.root == step : step.type != SpanType.OTHER && !hasEnded)
        .map(this::nameOf)
        .filter(name -> !name.equals(REST))
        .collect(Collectors.toSet());
  }

  /** A call that began before every root may be the work of an agent whose subagents they are. */
  private boolean mayLackAnAgentAbove() {
    return !trace.hasLocalTop()
        && steps.stream().noneMatch(step -> step.facts.parentLink() == ParentLink.SHARED)
        && steps.stream()
                .filter(step -> step.type != SpanType.OTHER)
                .min(Step.BY_START)
                .orElseThrow()
                .root
            == null;
  }

  /**
   * A span outside the agents goes with the roots below it, else by the session that it names, else
   * with its parent.
   */
  private void assign(Set<String> sessions) {
    Function<Step, String> named = step -> sessions.contains(nameOf(step)) ? nameOf(step) : REST;
    for (Step step : Lists.reverse(steps)) {
      String session = step.root == null ? sessionOf.get(step) : named.apply(step);
      if (session != null) {
        sessionOf.put(step, session);
        if (step.parent != null) {
          sessionOf.merge(step.parent, session, (one, other) -> one.equals(other) ? one : REST);
        }
      }
    }
    for (Step step : steps) {
      String above = sessionOf.getOrDefault(step.parent, REST);
      Step sameCall =
          step.absorbedBy == null || step.absorbedBy.root == null ? step : step.absorbedBy;
      String own = named.apply(sameCall);
      sessionOf.putIfAbsent(step, own.equals(REST) ? above : own);
    }
  }
}
