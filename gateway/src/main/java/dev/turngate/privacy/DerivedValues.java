package dev.turngate.privacy;

import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.Step;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Decides which of the values that the gateway derived from spans may leave with one revision. The
 * dialects read each span before and after masking, and a value that the masked span no longer
 * gives is hidden. So no dialect has to say where it reads a fact. A value that no span here states
 * is hidden too.
 */
final class DerivedValues {
  private final Masker masker;
  private final Dialects dialects;
  private final Set<String> stated = new HashSet<>(Step.DEFAULT_WORDS);

  /** For each hidden value, what is left of it after masking. */
  private final Map<String, String> hidden = new HashMap<>();

  private final Map<Long, Map<String, String>> metadata = new HashMap<>();
  private boolean usageHidden;

  DerivedValues(Masker masker, Dialects dialects, TraceId traceId) {
    this.masker = masker;
    this.dialects = dialects;
    stated.addAll(
        List.of(Enriched.SESSION_PREFIX + traceId.hex(), Enriched.TURN_PREFIX + traceId.hex()));
  }

  /**
   * Compares a request with its masked copy. {@code facts} are what the assembler read from its
   * spans.
   */
  void compare(
      List<Facts> facts, ExportTraceServiceRequest sent, ExportTraceServiceRequest masked) {
    List<Item> before = Requests.items(Slice.of(sent.toByteArray()));
    List<Item> after = Requests.items(Slice.of(masked.toByteArray()));
    List<Span> spans = spans(sent).toList();
    for (int i = 0; i < spans.size(); i++) {
      compare(spans.get(i), read(before.get(i)), read(after.get(i)));
    }
    facts.stream()
        .filter(each -> metadata.containsKey(each.spanId()))
        .forEach(each -> each.words().stream().forEach(stated::add));
  }

  private void compare(Span sent, Facts before, Facts after) {
    metadata.put(before.spanId(), after.metadata());
    for (Fact fact : Fact.values()) {
      String was = before.get(fact);
      String is = after.get(fact);
      if (was != null && !was.equals(is)) {
        hidden.put(was, is != null && is.contains(Masker.MASK) ? is : Masker.MASK);
      }
    }
    for (KeyValue attribute : sent.getAttributesList()) {
      String key = attribute.getKey();
      if (masker.hides(key)) {
        // Counts are not content: they stay when a key hides a whole response that they were read
        // from.
        usageHidden |= AllowList.isUsageKey(key) && !before.usage().equals(after.usage());
        if (Enrichment.isDerived(key)) {
          hidden.put(attribute.getValue().getStringValue(), Masker.MASK);
        }
      }
    }
  }

  private Facts read(Item span) {
    return dialects.read(new SpanView(span.without(Enrichment.PREFIX)));
  }

  private static Stream<Span> spans(ExportTraceServiceRequest request) {
    return request.getResourceSpansList().stream()
        .flatMap(resource -> resource.getScopeSpansList().stream())
        .flatMap(scope -> scope.getSpansList().stream());
  }

  /** Returns a derived text as it may leave. */
  String text(String value) {
    return masker.mask(hidden.getOrDefault(value, stated.contains(value) ? value : Masker.MASK));
  }

  boolean hidesUsage() {
    return usageHidden;
  }

  /** Returns the metadata that the masked span gives. */
  Map<String, String> metadata(long spanId) {
    Map<String, String> pairs = new TreeMap<>();
    metadata
        .getOrDefault(spanId, Map.of())
        .forEach(
            (key, value) ->
                pairs.put(masker.mask(key), masker.hides(key) ? Masker.MASK : masker.mask(value)));
    return pairs;
  }

  /**
   * Returns the masked request with the hidden values taken out of the gateway's own attributes.
   */
  ExportTraceServiceRequest hideIn(
      ExportTraceServiceRequest sent, ExportTraceServiceRequest masked) {
    Iterator<Span> originals = spans(sent).iterator();
    var request = masked.toBuilder();
    for (var resource : request.getResourceSpansBuilderList()) {
      for (var scope : resource.getScopeSpansBuilderList()) {
        scope.getSpansBuilderList().forEach(span -> hideIn(originals.next(), span));
      }
    }
    return request.build();
  }

  /** Masking keeps every attribute in its place. */
  private void hideIn(Span sent, Span.Builder masked) {
    for (int i = 0; i < sent.getAttributesCount(); i++) {
      KeyValue attribute = sent.getAttributes(i);
      AnyValue value = attribute.getValue();
      if (Enrichment.isDerived(attribute.getKey()) && (value.hasStringValue() || usageHidden)) {
        masked.setAttributes(
            i,
            masked.getAttributes(i).toBuilder()
                .setValue(
                    Redaction.of(
                        value.hasStringValue() ? text(value.getStringValue()) : Masker.MASK)));
      }
    }
  }
}
