package dev.turngate.assemble;

import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Envelopes;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What the dialects made of a span, and the way to its bytes.
 *
 * @param bytes may read them from the journal, and gives none if the disk has damaged them
 * @param isUpdate whether it replaces a version that a poller has fetched before
 * @param isUnenriched whether it is known to have no attribute that a gateway added
 */
record Span(
    Envelope envelope, Supplier<Slice> bytes, Facts facts, boolean isUpdate, boolean isUnenriched) {
  /** The facts of the trace itself have no span in the body. */
  private static final Item NO_BYTES = new Item(Envelope.of("", ""), Slice.EMPTY);

  Span(Item item, Facts facts, boolean isUpdate) {
    this(item.envelope(), item::bytes, facts, isUpdate, false);
  }

  Item item() {
    return new Item(envelope, bytes.get());
  }

  Span with(Facts newFacts) {
    return new Span(envelope, bytes, newFacts, isUpdate, isUnenriched);
  }

  Span with(Supplier<Slice> newBytes) {
    return new Span(envelope, newBytes, facts, isUpdate, isUnenriched);
  }

  /** The copy lets go of the revision that the span was read from. */
  Span copy() {
    return new Span(new Item(envelope, Slice.of(bytes.get().copy())), facts, false);
  }

  boolean hasBytes() {
    return bytes.get().length() > 0;
  }

  static List<Span> in(IntakeRecord record, Dialects dialects, Envelopes envelopes) {
    boolean isUpdate = record.kind() == IntakeRecord.Kind.AMENDMENTS;
    if (!record.hasSpans() && record.kind() != IntakeRecord.Kind.TRACE_METADATA) {
      return List.of();
    }
    var spans = new ArrayList<Span>();
    for (Item item : Requests.items(record.payload(), envelopes)) {
      var view = new SpanView(item);
      spans.add(
          new Span(
              item.envelope(),
              item::bytes,
              dialects.read(view, record.revision()),
              isUpdate,
              !view.attributes().mayHaveUnder(Enrichment.PREFIX)));
    }
    return spans;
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
