package dev.turngate.assemble;

import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.route.Routes;
import dev.turngate.route.Subscription;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Enriches one turn's spans, and cuts them into revisions of about a mebibyte. */
final class RevisionBuilder {
  /** The size at which a revision is cut, before compression. */
  private static final int CHUNK_BYTES = 1 << 20;

  static final long NOTHING_COVERED = -1;
  private static final ThreadLocal<RequestWriter> REQUEST =
      ThreadLocal.withInitial(RequestWriter::new);

  private record Chunk(
      Revision.Kind kind,
      Map<String, Integer> destinations,
      int spans,
      Compressed facts,
      Compressed resolved,
      Revision.Sources sources,
      Compressed body) {}

  private final OpenTurn open;
  private final TurnUpdate update;
  private final SpanLookup lookup;
  private final Routes routes;
  private final Enrichment enrichment;
  private final @Nullable SourceFinder sources;
  private final List<Chunk> chunks = new ArrayList<>();

  RevisionBuilder(OpenTurn open, SpanLookup lookup, Routes routes, Dialects dialects) {
    this.open = open;
    this.lookup = lookup;
    this.routes = routes;
    update = lookup.update();
    enrichment = update.turn.enrichment();
    sources =
        routes.masks() && update.turn.summary().isAgentWork()
            ? new SourceFinder(lookup, dialects)
            : null;
  }

  /**
   * Adds the earlier spans for the exporters that lack them, then the better versions, and then the
   * new spans.
   */
  void addRelease(Verdict verdict, Revision.Kind kind) throws IOException {
    if (!verdict.catchingUp().isEmpty()) {
      SpanLookup.Visitor resend =
          spans -> add(spans, verdict.catchUpKind(), verdict.catchingUp(), false, update::resolved);
      resend.accept(update.changed);
      lookup.forEachEarlier(id -> true, resend);
    }
    boolean late = update.history.closed();
    add(update.changed, Revision.Kind.AMENDED, verdict.destinations(), late, update::resolved);
    add(
        update.fresh,
        update.freshSpans == 0 ? Revision.Kind.AMENDED : kind,
        verdict.destinations(),
        late,
        wouldCountTwice() ? this::withoutUsage : update::resolved);
  }

  void addPreview(List<Span> spans, Map<String, Integer> destinations) throws IOException {
    add(spans, Revision.Kind.OPEN, destinations, false, update::resolved);
  }

  /** Whether an earlier span went out with a total that the new spans are part of. */
  private boolean wouldCountTwice() {
    Summary before = update.history.summary();
    return before != null
        && routes.anyNeeds(update.history.destinations().keySet(), Subscription::normalizes)
        && before.usage().known()
                + update.fresh.stream()
                    .filter(span -> span.facts().isSpan())
                    .mapToLong(span -> update.resolved(span.facts().spanId()).usage().known())
                    .sum()
            > update.turn.summary().usage().known();
  }

  private Facts withoutUsage(long spanId) {
    Facts facts = update.resolved(spanId);
    return facts.with(facts.type(), Usage.NONE, facts.metadata(), facts.words());
  }

  /** {@code resolved} gives a span's facts for the exporters that normalize. */
  private void add(
      List<Span> spans,
      Revision.Kind kind,
      Map<String, Integer> destinations,
      boolean late,
      LongFunction<Facts> resolved)
      throws IOException {
    var facts = new ArrayList<Facts>();
    RequestWriter request = REQUEST.get();
    for (Span span : spans) {
      if (span.facts().isSpan()) {
        if (request.size() > 0 && request.size() + span.item().bytes().length() > CHUNK_BYTES) {
          cut(kind, destinations, facts, request, resolved);
        }
        enrichment.apply(span.item(), span.facts().spanId(), late, request);
      }
      facts.add(span.facts());
    }
    if (!facts.isEmpty()) {
      cut(kind, destinations, facts, request, resolved);
    }
  }

  private void cut(
      Revision.Kind kind,
      Map<String, Integer> destinations,
      List<Facts> facts,
      RequestWriter request,
      LongFunction<Facts> resolved)
      throws IOException {
    // The writer is emptied first, so that a failure below leaves nothing in it for the next turn.
    Compressed body = Compressed.of(request.finish().view());
    int spans = 0;
    for (Facts each : facts) {
      spans += each.isSpan() ? 1 : 0;
    }
    Compressed standard =
        kind.isFirstDelivery() && routes.anyNeeds(destinations.keySet(), Subscription::normalizes)
            ? FactsCodec.encode(
                facts.stream()
                    .filter(Facts::isSpan)
                    .map(each -> resolved.apply(each.spanId()))
                    .toList())
            : Compressed.EMPTY;
    chunks.add(
        new Chunk(
            kind,
            destinations,
            spans,
            FactsCodec.encode(facts),
            standard,
            sources == null ? Revision.Sources.NONE : sources.of(facts),
            body));
    facts.clear();
  }

  /**
   * Returns at least one revision. Only the last says what intake is covered, so a crash among them
   * loses nothing.
   */
  List<Revision> build(long covered, long nowMillis, long intakeEnd) {
    if (chunks.isEmpty()) {
      chunks.add(
          new Chunk(
              Revision.Kind.AMENDED,
              Map.of(),
              0,
              Compressed.EMPTY,
              Compressed.EMPTY,
              Revision.Sources.NONE,
              Compressed.EMPTY));
    }
    var revisions = new ArrayList<Revision>();
    for (Chunk chunk : chunks) {
      boolean last = revisions.size() == chunks.size() - 1;
      revisions.add(
          new Revision(
              open.key,
              nowMillis,
              last ? covered : NOTHING_COVERED,
              intakeEnd,
              open.openedMillis,
              chunk.kind(),
              chunk.destinations(),
              update.turn.summary(),
              chunk.spans(),
              chunk.facts(),
              chunk.resolved(),
              chunk.sources(),
              chunk.body()));
    }
    return revisions;
  }
}
