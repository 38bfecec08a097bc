package dev.turngate.privacy;

import com.google.common.collect.Multimaps;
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
  private boolean costHidden;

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
    List<Span> sentSpans = spans(sent).toList();
    List<Span> maskedSpans = spans(masked).toList();
    var stored = Multimaps.index(facts, Facts::spanId);
    for (int i = 0; i < sentSpans.size(); i++) {
      Facts was = read(before.get(i));
      Facts is = read(after.get(i));
      metadata.put(was.spanId(), is.metadata());
      compareFacts(was, is);
      costHidden |= was.reportedCost() != is.reportedCost();
      compareAttributes(sentSpans.get(i), maskedSpans.get(i), !was.usage().equals(is.usage()));
      for (Facts each : stored.get(was.spanId())) {
        compareStored(each, was, before.get(i), after.get(i));
      }
    }
  }

  private void compareFacts(Facts before, Facts after) {
    for (Fact fact : Fact.values()) {
      String was = before.get(fact);
      String is = after.get(fact);
      if (was != null && !was.equals(is)) {
        hidden.put(was, is != null && is.contains(Masker.MASK) ? is : Masker.MASK);
      }
    }
  }

  /**
   * Counts are not content: they stay when a key hides a whole response that they were read from.
   */
  private void compareAttributes(Span sent, Span masked, boolean usageDiffers) {

    for (int i = 0; i < sent.getAttributesCount(); i++) {
      KeyValue attribute = sent.getAttributes(i);
      String key = attribute.getKey();
      boolean mayHoldCounts =
          AllowList.isUsageKey(key) || (masker.namesUsage() && !masker.hides(key));
      usageHidden |= usageDiffers && mayHoldCounts && !attribute.equals(masked.getAttributes(i));
      if (Enrichment.isDerived(key) && masker.hides(key)) {
        hidden.put(attribute.getValue().getStringValue(), Masker.MASK);
      }
    }
  }

  /**
   * The assembler may have read a value by a convention that has been removed since, so such a
   * value is looked for as text.
   */
  private void compareStored(Facts stored, Facts current, Item before, Item after) {
    for (Fact fact : Fact.values()) {
      String value = stored.get(fact);
      if (value != null) {
        stated.add(value);
        if (!value.equals(current.get(fact)) && holds(before, value) && !holds(after, value)) {
          hidden.putIfAbsent(value, Masker.MASK);
        }
      }
    }
  }

  private static boolean holds(Item span, String value) {
    return span.without(Enrichment.PREFIX).bytes().text().contains(value);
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

  boolean hidesCost() {
    return costHidden;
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
      if (Enrichment.isDerived(attribute.getKey())
          && (value.hasStringValue() || usageHidden || (costHidden && value.hasDoubleValue()))) {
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
