package dev.turngate.assemble;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A span's bytes, and what the dialects made of them.
 *
 * @param isUpdate whether it replaces a version that a poller has fetched before
 */
record Span(Item item, Facts facts, boolean isUpdate) {
  /** The facts of the trace itself have no span in the body. */
  private static final Item NO_BYTES = new Item(Envelope.of("", ""), Slice.EMPTY);

  boolean hasBytes() {
    return item.bytes().length() > 0;
  }

  static List<Span> in(Revision revision) {
    Map<Long, Item> items = new HashMap<>();
    Requests.forEach(revision.sources().body().plain(), item -> items.put(SpanId.of(item), item));
    Requests.forEach(revision.body().plain(), item -> items.put(SpanId.of(item), item));
    return FactsCodec.decode(revision.facts()).stream()
        .map(facts -> new Span(items.getOrDefault(facts.spanId(), NO_BYTES), facts, false))
        .toList();
  }
}
