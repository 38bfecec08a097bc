package dev.turngate.assemble;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.SpanView;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Step;
import dev.turngate.turn.Turn;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the spans that a chunk's enrichment was read from, where they are not in the chunk. A late
 * span gets its session from the root, for example, and only the root shows whether a route hides
 * that value.
 */
final class SourceFinder {
  /** Prompts and results are larger, and facts are rarely read from them. */
  private static final int MAX_FIELD_BYTES = 2 << 10;

  private final Turn turn;
  private final Dialects dialects;
  private final SpanLookup lookup;
  private final Map<Long, Span> found = new HashMap<>();

  /** For each name or id in the turn's facts, the first span from the top that states it. */
  private final Map<String, Long> statedBy = new HashMap<>();

  /**
   * For each instrumentation and type of span, one span with token counts, and one with a cost.
   * Others like it use the same keys.
   */
  private final Map<List<Object>, Long> usageExamples = new HashMap<>();

  private boolean isIndexed;

  SourceFinder(SpanLookup lookup, Dialects dialects) {
    turn = lookup.update().turn;
    this.dialects = dialects;
    this.lookup = lookup;
  }

  private void index() {
    Stream.concat(Stream.ofNullable(turn.ofTrace()), turn.steps().stream().map(step -> step.facts))
        .forEach(
            facts ->
                facts.words().stream().forEach(word -> statedBy.putIfAbsent(word, facts.spanId())));
    turn.steps().stream()
        .map(step -> step.facts)
        .filter(facts -> facts.usage().isKnown() || facts.reportedCost() >= 0)
        .forEach(
            facts ->
                usageExamples.putIfAbsent(
                    List.of(facts.origin(), facts.type(), facts.reportedCost() >= 0),
                    facts.spanId()));
  }

  /** {@code withSummary} is whether the turn's agent, model and metadata leave with the chunk. */
  Revision.Sources of(List<Facts> chunk, boolean withSummary) throws IOException {
    if (isWholeTurn(chunk)) {
      return Revision.Sources.NONE;
    }
    if (!isIndexed) {
      index();
      isIndexed = true;
    }
    Set<Long> wanted = sourceIds(chunk, withSummary);
    Set<Long> missing = Set.copyOf(Sets.difference(wanted, found.keySet()));
    for (Span span : missing.isEmpty() ? List.<Span>of() : lookup.find(missing)) {
      found.put(span.facts().spanId(), slim(span));
    }
    List<Span> sources =
        wanted.stream().map(found::get).filter(span -> span != null && span.hasBytes()).toList();
    return sources.isEmpty()
        ? Revision.Sources.NONE
        : new Revision.Sources(
            FactsCodec.encode(sources.stream().map(Span::facts).toList()),
            Compressed.of(Requests.encode(sources.stream().map(Span::item).toList())));
  }

  /** A chunk has each span at most once, and most chunks have all of their turn's. */
  private boolean isWholeTurn(List<Facts> chunk) {
    return turn.ofTrace() == null
        && chunk.size() == turn.steps().size()
        && Iterables.all(chunk, facts -> turn.step(facts.spanId()) != null);
  }

  private Collection<Long> metadataSources() {
    Map<String, Long> byKey = new HashMap<>();
    Stream.concat(Stream.ofNullable(turn.ofTrace()), turn.steps().stream().map(step -> step.facts))
        .forEach(
            facts ->
                facts
                    .metadata()
                    .forEach(
                        (key, value) -> {
                          if (value.equals(turn.summary().metadata().get(key))) {
                            byKey.putIfAbsent(key, facts.spanId());
                          }
                        }));
    return byKey.values();
  }

  private Set<Long> sourceIds(List<Facts> chunk, boolean withSummary) {
    Set<String> words = new HashSet<>();
    for (Facts facts : chunk) {
      Step step = turn.step(facts.spanId());
      for (Step related : step == null ? List.<Step>of() : step.enrichedFrom()) {
        related.words().stream().forEach(words::add);
      }
    }
    chunk.forEach(facts -> facts.words().stream().forEach(words::remove));
    // A span from another gateway repeats these ids without saying which attribute they came from.
    words.addAll(List.of(turn.summary().sessionId(), turn.summary().turnId()));
    if (withSummary) {
      words.add(turn.summary().agentId());
      Optional.ofNullable(turn.summary().model()).ifPresent(words::add);
    }
    Optional.ofNullable(turn.userId()).ifPresent(words::add);
    Set<Long> ids =
        words.stream()
            .map(statedBy::get)
            .filter(Objects::nonNull)
            .collect(Collectors.toCollection(TreeSet::new));
    ids.addAll(usageExamples.values());
    if (withSummary) {
      ids.addAll(metadataSources());
    }
    for (Facts facts : chunk) {
      if (facts.isSpan()) {
        ids.remove(facts.spanId());
      } else {
        ids.add(facts.spanId());
      }
    }
    return ids;
  }

  /** Leaves out the large parts of a span, unless some fact is read from them. */
  private Span slim(Span span) {
    Item whole = span.item().without(Enrichment.PREFIX);
    Item slim = whole.withoutLarge(MAX_FIELD_BYTES);
    Facts before = dialects.read(new SpanView(whole));
    Facts after = dialects.read(new SpanView(slim));
    boolean same =
        before.words().equals(after.words()) && before.metadata().equals(after.metadata());
    return new Span(same ? slim : whole, span.facts(), false);
  }
}
