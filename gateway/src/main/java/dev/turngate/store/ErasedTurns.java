package dev.turngate.store;

import dev.turngate.otlp.TraceId;
import dev.turngate.proto.StoreProto;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What an erasure takes, or would take. */
public final class ErasedTurns {
  private final Set<TraceId> traceIds = new LinkedHashSet<>();
  private final Map<String, Long> routedTo = new TreeMap<>();
  private long turns;
  private long withoutVerdict;

  void add(TurnRows.Row row) {
    turns++;
    traceIds.add(row.turn().traceId());
    StoreProto.Verdict verdict = row.verdict().stored();
    withoutVerdict += verdict.getDestinationsCount() == 0 && !row.turn().open() ? 1 : 0;
    verdict
        .getDestinationsMap()
        .keySet()
        .forEach(exporter -> routedTo.merge(exporter, verdict.getReleasedMillis(), Math::min));
  }

  public long turns() {
    return turns;
  }

  public Set<TraceId> traceIds() {
    return traceIds;
  }

  /** Returns the exporters that some of the turns were routed to, and when the first was. */
  public Map<String, Long> routedTo() {
    return routedTo;
  }

  /** Whether an earlier version stored some of the turns, which did not note where they went. */
  public boolean hasUnknownRoutes() {
    return withoutVerdict > 0;
  }
}
