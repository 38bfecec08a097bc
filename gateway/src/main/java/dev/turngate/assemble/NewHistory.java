package dev.turngate.assemble;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import dev.turngate.content.Prompt;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.Step;
import dev.turngate.turn.Turn;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes one turn's spans a second time, for routes with {@code history: new}. Each model call is
 * compared with its agent's previous one, whatever order they are written in.
 */
final class NewHistory {
  /**
   * Spans that describe one call hold its prompt in different forms, so each kind is compared with
   * its like.
   */
  private record Line(@Nullable Step agent, int origin, SpanType type) {}

  private record Seen(long spanId, Multiset<Prompt.Digest> digests) {}

  private final Turn turn;
  private final SpanLookup lookup;
  private final Enrichment enrichment;
  private final Map<Step, Step> previous = new HashMap<>();
  private final Map<Line, Seen> latest = new HashMap<>();
  private final Map<Long, Span> arriving = new HashMap<>();
  private final RequestWriter request = new RequestWriter();
  private boolean differs;

  NewHistory(SpanLookup lookup, Enrichment enrichment) {
    this.lookup = lookup;
    this.enrichment = enrichment;
    turn = lookup.update().turn;
    Map<Line, Step> last = new HashMap<>();
    turn.steps().stream()
        .filter(step -> step.facts.type() == SpanType.GENERATION)
        .sorted(Step.BY_START)
        .forEach(
            call ->
                Optional.ofNullable(last.put(lineOf(call), call))
                    .ifPresent(before -> previous.put(call, before)));
    lookup.update().fresh.forEach(span -> arriving.put(span.facts().spanId(), span));
  }

  private static Line lineOf(Step call) {
    return new Line(call.agent(), call.facts.origin(), call.type());
  }

  void add(Item span, long spanId, boolean late) throws IOException {
    Step step = Objects.requireNonNull(turn.step(spanId));
    Prompt prompt =
        step.facts.type() == SpanType.GENERATION ? new Prompt(span, digestsBefore(step)) : null;
    if (prompt != null) {
      latest.put(lineOf(step), new Seen(spanId, prompt.digests()));
    }
    if (prompt != null && prompt.hasRepeats()) {
      differs = true;
      enrichment.append(
          enrichment.strip(prompt.withoutRepeats()), spanId, late, request, prompt::writeOmissions);
    } else {
      enrichment.append(enrichment.strip(span), spanId, late, request, out -> {});
    }
  }

  private Multiset<Prompt.Digest> digestsBefore(Step call) throws IOException {
    Step before = previous.get(call);
    Seen seen = latest.get(lineOf(call));
    if (before == null || (seen != null && seen.spanId() == before.id())) {
      return before == null || seen == null ? ImmutableMultiset.of() : seen.digests();
    }
    Span span = arriving.get(before.id());
    List<Span> found = span == null ? lookup.find(Set.of(before.id())) : List.of(span);
    return found.isEmpty()
        ? ImmutableMultiset.of()
        : new Prompt(found.get(0).item(), ImmutableMultiset.of()).digests();
  }

  /**
   * Returns the spans that were added since the last call, or null if nothing was left out of them.
   */
  @Nullable Compressed finish() {
    Slice spans = request.finish().view();
    Compressed body = differs ? Compressed.of(spans) : null;
    differs = false;
    return body;
  }
}
