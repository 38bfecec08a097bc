package dev.turngate.assemble;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.route.Routes;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Turn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Enriches one turn's spans and cuts them into revisions. */
final class Chunks {
  /** Before compression. */
  private static final int CHUNK_BYTES = 1 << 20;

  private static final long NOTHING_COVERED = -1;
  private static final ThreadLocal<RequestWriter> REQUEST =
      ThreadLocal.withInitial(RequestWriter::new);

  private record Chunk(
      Revision.Kind kind,
      Map<String, Integer> takers,
      int spans,
      Compressed facts,
      Compressed resolved,
      Revision.Sources sources,
      Compressed body) {}

  private final OpenTurn open;
  private final Turn turn;
  private final Routes routes;
  private final Enrichment enrichment;
  private final @Nullable SourceFinder sources;
  private final List<Chunk> chunks = new ArrayList<>();

  Chunks(OpenTurn open, Turn turn, Routes routes, @Nullable SourceFinder sources) {
    this.sources = sources;
    this.open = open;
    this.turn = turn;
    this.routes = routes;
    enrichment = turn.enrichment();
  }

  boolean isEmpty() {
    return chunks.isEmpty();
  }

  /** {@code resolved} gives a span's facts for the exporters that normalize. */
  void add(
      List<Span> spans,
      Revision.Kind kind,
      Map<String, Integer> takers,
      boolean late,
      LongFunction<Facts> resolved)
      throws IOException {
    var facts = new ArrayList<Facts>();
    RequestWriter request = REQUEST.get();
    for (Span span : spans) {
      if (span.facts().isSpan()) {
        if (request.size() > 0 && request.size() + span.item().bytes().length() > CHUNK_BYTES) {
          cut(kind, takers, facts, request, resolved);
        }
        enrichment.apply(span.item(), span.facts().spanId(), late, request);
      }
      facts.add(span.facts());
    }
    if (!facts.isEmpty()) {
      cut(kind, takers, facts, request, resolved);
    }
  }

  private void cut(
      Revision.Kind kind,
      Map<String, Integer> takers,
      List<Facts> facts,
      RequestWriter request,
      LongFunction<Facts> resolved)
      throws IOException {
    // The writer is emptied first, so that a failure below leaves nothing in it for the next turn.
    Compressed body = Compressed.of(request.finish());
    int spans = 0;
    for (Facts each : facts) {
      spans += each.isSpan() ? 1 : 0;
    }
    Compressed standard =
        kind.isNews() && routes.normalizesAny(takers.keySet())
            ? FactsCodec.encode(
                facts.stream()
                    .filter(Facts::isSpan)
                    .map(each -> resolved.apply(each.spanId()))
                    .toList())
            : Compressed.EMPTY;
    chunks.add(
        new Chunk(
            kind,
            takers,
            spans,
            FactsCodec.encode(facts),
            standard,
            sources == null ? Revision.Sources.NONE : sources.of(facts),
            body));
    facts.clear();
  }

  /** Only the last says what intake is covered, so a crash among them loses nothing. */
  List<Revision> covering(long covered, long nowMillis, long intakeEnd) {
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
              chunk.takers(),
              turn.summary(),
              chunk.spans(),
              chunk.facts(),
              chunk.resolved(),
              chunk.sources(),
              chunk.body()));
    }
    return revisions;
  }

  List<Revision> coveringNothing(long nowMillis, long intakeEnd) {
    return isEmpty() ? List.of() : covering(NOTHING_COVERED, nowMillis, intakeEnd);
  }
}
