package dev.turngate.assemble;

import com.google.common.collect.Sets;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.route.Routes;
import dev.turngate.route.Subscription;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.ProviderFacts;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Step;
import dev.turngate.turn.Tally;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnState;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Enriches one turn's spans, and writes them as revisions of a megabyte or two. It holds few at a
 * time, however large the turn is.
 */
final class RevisionBuilder {
  /** The size at which a revision is cut, before compression. */
  static final int CHUNK_BYTES = 1 << 20;

  /**
   * Large spans mostly repeat each other, so more of them share a revision, which then compresses
   * them faster and smaller. It still fits in one request to a provider.
   */
  private static final int LARGE_CHUNK_BYTES = 2_500_000;

  private static final int LARGE_SPAN_BYTES = 64 << 10;
  private static final int MAX_ANCESTORS = 1000;

  private static final ThreadLocal<RequestWriter> REQUEST =
      ThreadLocal.withInitial(RequestWriter::new);

  private final TurnUpdate update;
  private final SpanLookup lookup;
  private final Routes routes;
  private final RevisionWriter out;
  private final TurnJournalWriter writer;
  private final boolean hasTop;
  private final Enrichment enrichment;
  private final @Nullable SourceFinder sources;
  private @Nullable NewHistory newHistory;
  private Logs logs = TurnLogs.NONE;
  private Tally.TurnRow withSteps = Tally.TurnRow.NONE;

  /** {@code sinceMillis} is when the first of the arriving spans came. */
  RevisionBuilder(
      SpanLookup lookup,
      Revision.Release release,
      boolean hasTop,
      long sinceMillis,
      Routes routes,
      Dialects dialects,
      TurnJournalWriter writer) {
    this.lookup = lookup;
    this.hasTop = hasTop;
    this.routes = routes;
    this.writer = writer;
    update = lookup.update();
    out = new RevisionWriter(update, release, sinceMillis, writer);
    enrichment = update.turn.enrichment(update.key.project(), release.state() != TurnState.STALLED);
    sources =
        routes.masks() && update.turn.summary().isAgentWork()
            ? new SourceFinder(lookup, dialects)
            : null;
  }

  /**
   * Adds the earlier spans for the exporters that lack them, then the better versions, and then the
   * new spans. {@code isRemembered} is whether all the earlier releases are known.
   */
  void addRelease(Verdict verdict, Revision.Kind kind, TurnLogs turnLogs, boolean isRemembered)
      throws IOException {
    withSteps = isRemembered ? Tally.TurnRow.NONE : Tally.TurnRow.ADDITION;
    logs = turnLogs;
    if (!verdict.catchingUp().isEmpty() || !verdict.needingAll().isEmpty()) {
      resend(update.changed, verdict);
      lookup.forEachEarlier(id -> true, spans -> resend(spans, verdict));
    }
    if (update.turn.steps().size() > Versions.MAX_SPANS / 2 && !update.changesNothing()) {
      keepAncestors(verdict);
    }
    boolean late = update.history.closed;
    add(update.changed, Revision.Kind.AMENDED, verdict.destinations(), late);
    add(
        update.fresh,
        update.freshSpans == 0 ? Revision.Kind.AMENDED : kind,
        verdict.destinations(),
        late);
  }

  /**
   * Only a turn's latest spans are remembered, so the earlier ones that others hang from are
   * written again.
   */
  private void keepAncestors(Verdict verdict) throws IOException {
    Set<Long> ancestors =
        update.turn.steps().stream()
            .map(step -> step.type() == SpanType.AGENT ? step : step.parent())
            .filter(Objects::nonNull)
            .map(Step::id)
            .distinct()
            .limit(MAX_ANCESTORS)
            .collect(Collectors.toCollection(HashSet::new));
    update.turn.steps().stream()
        .filter(Step::isEntry)
        .limit(MAX_ANCESTORS)
        .forEach(step -> ancestors.add(step.id()));
    update.fresh.forEach(span -> ancestors.remove(span.facts().spanId()));
    lookup.forEachEarlier(
        ancestors::contains,
        spans -> add(spans, Revision.Kind.AMENDED, verdict.destinations(), false));
  }

  /** Adds earlier spans, each for just the exporters that lack it. */
  private void resend(List<Span> spans, Verdict verdict) throws IOException {
    Map<Set<String>, List<Span>> byLacking =
        spans.stream()
            .collect(
                Collectors.groupingBy(
                    span ->
                        Set.copyOf(
                            Sets.filter(
                                verdict.catchingUp(),
                                exporter ->
                                    update.history.lacks(exporter, span.facts().spanId())))));
    for (var group : byLacking.entrySet()) {
      Set<String> exporters = Sets.union(group.getKey(), verdict.needingAll());
      if (!exporters.isEmpty()) {
        add(
            group.getValue(),
            group.getKey().isEmpty() ? Revision.Kind.AMENDED : Revision.Kind.RESENT,
            verdict.only(exporters),
            false);
      }
    }
  }

  /** Adds a revision that has only the turn's summary. */
  void addSummary(Revision.Kind kind, Map<String, Integer> destinations) throws IOException {
    out.add(
        new RevisionWriter.Chunk(
            kind,
            destinations,
            0,
            Compressed.EMPTY,
            Compressed.EMPTY,
            sources == null ? Revision.Sources.NONE : sources.of(List.of(), true),
            Compressed.EMPTY,
            null,
            kind == Revision.Kind.ROWS
                ? new Tally(Compressed.EMPTY, Tally.TurnRow.WHOLE, hasTop, false)
                : null));
  }

  /** Adds rows for some spans that were released before, and for the turn itself. */
  void addRows(Set<Long> spanIds, boolean ofTurn, Map<String, Integer> destinations)
      throws IOException {
    if (ofTurn) {
      addSummary(Revision.Kind.ROWS, destinations);
    }
    if (spanIds.isEmpty()) {
      return;
    }
    logs = EarlierLogs.of(lookup, spanIds);
    add(
        update.changed.stream().filter(span -> spanIds.contains(span.facts().spanId())).toList(),
        Revision.Kind.ROWS,
        destinations,
        false);
    lookup.forEachEarlier(
        spanIds::contains, spans -> add(spans, Revision.Kind.ROWS, destinations, false));
  }

  void addPreview(List<Span> spans, Map<String, Integer> destinations) throws IOException {
    add(spans, Revision.Kind.OPEN, destinations, false);
  }

  /** Whether an earlier span went out with a total that the new spans are part of. */
  private boolean wouldCountTwice() {
    Turn before = update.before;
    return before != null
        && update.history.uncounted.isEmpty()
        && routes.anyNeeds(update.history.destinations.keySet(), Subscription::normalizes)
        && before.summary().usage().known()
                + update.fresh.stream()
                    .filter(span -> span.facts().isSpan())
                    .mapToLong(
                        span ->
                            Objects.requireNonNull(update.turn.step(span.facts().spanId()))
                                .counted()
                                .known())
                    .sum()
            > update.turn.summary().usage().known();
  }

  /** Returns null unless some destination normalizes. */
  private @Nullable Resolver resolver(
      List<Span> spans, Revision.Kind kind, Set<String> destinations) {
    if (spans.isEmpty()
        || !(kind.isFirstDelivery() || kind == Revision.Kind.ROWS)
        || !(update.turn.summary().isAgentWork() || update.turn.hasRepeats())
        || !routes.anyNeeds(destinations, Subscription::normalizes)) {
      return null;
    }
    var provided =
        new ProviderFacts(
            update.turn,
            () -> spans.stream().map(span -> span.facts().spanId()).collect(Collectors.toSet()),
            kind == Revision.Kind.RESENT || kind == Revision.Kind.ROWS || !wouldCountTwice());
    return new Resolver(
        lookup, provided, logs, routes.anyNeeds(destinations, Subscription::wantsDialogue));
  }

  private void add(
      List<Span> spans, Revision.Kind kind, Map<String, Integer> destinations, boolean late)
      throws IOException {
    Resolver resolver = resolver(spans, kind, destinations.keySet());
    var facts = new ArrayList<Facts>();
    RequestWriter request = REQUEST.get();
    request.finish(); // A failed read may have left the spans of another turn in it.
    boolean shortens = !spans.isEmpty() && routes.wantsNewHistory(destinations.keySet());
    newHistory = shortens && newHistory == null ? new NewHistory(lookup, enrichment) : newHistory;
    for (Span span : spans) {
      if (span.facts().isSpan()) {
        Item item = span.item();
        if (item.bytes().length() == 0) {
          continue; // The disk has damaged it, which the journal reports.
        }
        if (request.size() > 0
            && isFull(
                request.size()
                    + item.bytes().length()
                    + (resolver == null ? 0 : resolver.logBytes()),
                facts.size() + 1)) {
          cut(kind, destinations, facts, request, resolver);
        }
        enrichment.append(
            span.isUnenriched() ? item : enrichment.strip(item),
            span.facts().spanId(),
            late,
            request,
            more -> {});
        if (resolver != null) {
          resolver.add(span.facts().spanId());
        }
        if (shortens) {
          Objects.requireNonNull(newHistory).add(item, span.facts().spanId(), late);
        }
      }
      facts.add(span.facts());
    }
    if (!facts.isEmpty()) {
      cut(kind, destinations, facts, request, resolver);
    }
  }

  private static boolean isFull(long bytes, int spans) {
    return bytes > (bytes / spans < LARGE_SPAN_BYTES ? CHUNK_BYTES : LARGE_CHUNK_BYTES);
  }

  private void cut(
      Revision.Kind kind,
      Map<String, Integer> destinations,
      List<Facts> facts,
      RequestWriter request,
      @Nullable Resolver resolver)
      throws IOException {
    Compressed body =
        writer.compress(
            request.finish().view(), routes.anyNeeds(destinations.keySet(), Subscription::isStore));
    int spans = 0;
    for (Facts each : facts) {
      spans += each.isSpan() ? 1 : 0;
    }
    Compressed standard = resolver == null ? Compressed.EMPTY : resolver.finish();
    Tally tally = tally(kind, destinations.keySet(), facts);
    var chunk =
        new RevisionWriter.Chunk(
            kind,
            destinations,
            spans,
            FactsCodec.encode(facts),
            standard,
            sources == null ? Revision.Sources.NONE : sources.of(facts, tally != null),
            body,
            newHistory == null ? null : newHistory.finish(),
            tally);
    facts.clear();
    out.add(chunk);
  }

  /**
   * Earlier spans that an exporter lacks are not tallied when they are resent, but by {@link
   * RowLedger}.
   */
  private @Nullable Tally tally(Revision.Kind kind, Set<String> destinations, List<Facts> spans) {
    boolean hasRows =
        kind == Revision.Kind.ROWS || (kind.isFirstDelivery() && kind != Revision.Kind.RESENT);
    if (!hasRows
        || !update.turn.summary().isAgentWork()
        || !routes.anyNeeds(destinations, Subscription::wantsRows)) {
      return null;
    }
    List<Facts> rows =
        spans.stream()
            .filter(Facts::isSpan)
            .map(span -> Tally.rowOf(Objects.requireNonNull(update.turn.step(span.spanId()))))
            .toList();
    return new Tally(FactsCodec.encode(rows), withSteps, hasTop, false);
  }

  void finish(long covered) {
    out.finish(covered);
  }
}
