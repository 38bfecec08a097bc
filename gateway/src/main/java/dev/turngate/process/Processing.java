package dev.turngate.process;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes one request's spans through the processors, and notes the ones that they drop. */
public final class Processing {
  private final List<String> names;
  private final List<Processor.Pass> passes = new ArrayList<>(0);
  private final Map<TraceId, List<Dropped>> dropped = new HashMap<>();
  private final Multiset<String> counts = HashMultiset.create();

  /** {@code processors} are by name, in their order. */
  public Processing(Map<String, Processor> processors, String project) {
    names = List.copyOf(processors.keySet());
    processors.values().forEach(processor -> passes.add(processor.begin(project)));
  }

  /** Returns null if the span is dropped. */
  public @Nullable Item apply(Item sent) {
    Item span = sent;
    for (int i = 0; i < passes.size(); i++) {
      Item kept = passes.get(i).apply(span);
      if (kept == null && drop(new SpanView(span), names.get(i))) {
        return null;
      }
      span = kept == null ? span : kept;
    }
    return span;
  }

  /**
   * What has no ids is not dropped: it describes a whole trace, or its sender must be told of the
   * fault.
   */
  private boolean drop(SpanView span, String processor) {
    if (span.spanId() == 0 || span.traceId().equals(TraceId.INVALID)) {
      return false;
    }
    counts.add(processor);
    return dropped
        .computeIfAbsent(span.traceId(), first -> new ArrayList<>())
        .add(new Dropped(span.spanId(), span.parentId(), span.hasRemoteParent()));
  }

  public Map<TraceId, List<Dropped>> dropped() {
    return dropped;
  }

  /** Returns how many spans each processor dropped. */
  public Multiset<String> counts() {
    return counts;
  }
}
