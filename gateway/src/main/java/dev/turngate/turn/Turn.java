package dev.turngate.turn;

import dev.turngate.dialect.Coverage;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.TraceId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Everything that follows from the facts of a turn's spans, or of a whole trace's. */
public final class Turn {

  private final Map<Long, Step> byId;
  private final List<Step> steps;
  private final Summary summary;
  private final @Nullable String userId;
  private final TraceId traceId;
  private final Versions versions;
  private final @Nullable Facts ofTrace;

  private @Nullable CriticalPath criticalPath;
  private @Nullable Step top;

  public Turn(TraceId traceId, Versions spans) {
    this.traceId = traceId;
    versions = spans;
    byId = spans.steps();
    ofTrace = spans.ofTrace();
    StreamedCalls.join(byId);
    OpenEndedAgents.stretch(byId);
    steps = Tree.of(byId);
    SameCall.fold(steps);
    for (Step step : steps) {
      Step parent = step.parent;
      step.agent = step.type == SpanType.AGENT ? step : parent == null ? null : parent.agent;
      step.root = parent == null || parent.root == null ? step.agent : parent.root;
    }
    SideBySide.fold(steps);
    Usage usage = Tokens.count(steps);
    Loops.mark(steps);
    var summariser = new Summariser(steps, ofTrace);
    summary = summariser.summarise(traceId, usage, Costs.count(steps));
    userId = summariser.nearestTheTop(Fact.USER_ID);
  }

  public Summary summary() {
    return summary;
  }

  public @Nullable String userId() {
    return userId;
  }

  /** Returns the facts that the turn was made from. */
  public Versions versions() {
    return versions;
  }

  /**
   * Returns the turns of this trace. That is this one alone, unless its root agents name different
   * sessions.
   */
  List<Turn> split() {
    List<Versions> turns = SessionSplit.of(this);
    return turns.isEmpty()
        ? List.of(this)
        : turns.stream().map(spans -> new Turn(traceId, spans)).toList();
  }

  /** Parents before their children. */
  public List<Step> steps() {
    return steps;
  }

  /** Returns the earliest step at which the trace starts, or the first step if none has arrived. */
  public Step top() {
    if (top == null) {
      top = steps.stream().filter(Step::isEntry).findFirst().orElse(steps.get(0));
    }
    return top;
  }

  public @Nullable Step step(long spanId) {
    return byId.get(spanId);
  }

  /** Returns what an SDK said of the trace itself rather than of a span, if anything. */
  public @Nullable Facts ofTrace() {
    return ofTrace;
  }

  public CriticalPath criticalPath() {
    if (criticalPath == null) {
      criticalPath = new CriticalPath(steps);
    }
    return criticalPath;
  }

  /** Without its top, a turn's spans get no attribute that the top could contradict. */
  public Enrichment enrichment(String project, boolean hasTop) {
    return new Enrichment(project, summary, byId, hasTop, hasTop || summary.namesSession(traceId));
  }

  /** Whether another trace counts a call that this one describes too. */
  public boolean hasRepeats() {
    return steps.stream().anyMatch(step -> step.facts.coverage() == Coverage.REPEAT);
  }

  /** Whether the trace starts here, with a span that has no parent. */
  public boolean hasLocalTop() {
    for (Step step : steps) {
      if (step.facts.parentId() == 0) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns the service whose span with a remote parent is the top, or null if there is no such
   * top. Spans of another service that lack their parent show that the real top is still to come.
   */
  public @Nullable String remoteTopService() {
    String service =
        steps.stream()
            .filter(step -> step.type == SpanType.AGENT && step.top.isEntry())
            .map(step -> step.top.service())
            .findFirst()
            .orElse(null);
    return steps.stream()
            .allMatch(
                step -> step.parent != null || step.isEntry() || step.service().equals(service))
        ? service
        : null;
  }

  /** Whether the turn has a top, if a span with a remote parent may be one. */
  public boolean hasTop() {
    return hasLocalTop()
        || remoteTopService() != null
        || steps.stream().allMatch(step -> step.parent != null || step.isEntry());
  }

  /** Whether one of a trace's several turns needs no further span to know its agent. */
  public boolean hasOwnTop() {
    return !summary.isAgentWork() || top().isEntry();
  }

  /** Returns the services that were called from another process whose span is here too. */
  public Set<String> calledServices() {
    Set<String> called = Set.of();
    for (Step step : steps) {
      if (step.facts.remoteParent() && step.parent != null) {
        called = called.isEmpty() ? new HashSet<>() : called;
        called.add(step.service());
      }
    }
    return called;
  }

  /**
   * Whether nothing is known to be missing: the turn has a top span, and every other span has its
   * parent, and no agent is awaited. A span with a remote parent is a top only with an agent at or
   * below it, since an MCP server's spans look the same and arrive before their caller's.
   */
  public boolean isWhole() {
    Set<Long> aboveTops = new HashSet<>();
    for (Step step : steps) {
      if (step.facts.parentId() == 0 || (step.type == SpanType.AGENT && step.top.isEntry())) {
        aboveTops.add(step.top.facts.parentId());
      }
    }
    for (Step step : steps) {
      if (step.parent == null && !aboveTops.contains(step.facts.parentId())) {
        return false;
      }
    }
    return !steps.isEmpty() && awaitsNoAgent() && !OpenEndedAgents.areWorking(steps);
  }

  /** Whether the target of every handoff has begun. */
  private boolean awaitsNoAgent() {
    Map<String, Long> lastEnds = new HashMap<>();
    for (Step step : steps) {
      if (step.type == SpanType.AGENT) {
        lastEnds.merge(String.valueOf(step.get(Fact.AGENT_NAME)), step.facts.endNanos(), Math::max);
        lastEnds.put(Fact.ANY, Long.MAX_VALUE);
      }
    }
    for (Step step : steps) {
      String awaited = step.facts.get(Fact.AWAITS_AGENT);
      if (awaited != null && lastEnds.getOrDefault(awaited, -1L) < step.facts.endNanos()) {
        return false;
      }
    }
    return true;
  }
}
