package dev.turngate.privacy;

import com.google.common.collect.Multimaps;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Attribute;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.otlp.Value;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.Step;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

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

  private final Map<Long, Item> maskedSpans = new HashMap<>();

  /** A turn's spans repeat most of the gateway's attributes, so each is judged once. */
  private final Map<Slice, Optional<Slice>> replacements = new HashMap<>();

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
  void compare(List<Facts> facts, Slice sent, Slice masked) {
    List<Item> before = Requests.items(sent);
    List<Item> after = Requests.items(masked);
    var stored = Multimaps.index(facts, Facts::spanId);
    for (int i = 0; i < before.size(); i++) {
      long id = SpanId.of(before.get(i));
      maskedSpans.put(id, after.get(i));
      stored.get(id).forEach(each -> each.words().stream().forEach(stated::add));
      if (!before.get(i).hasSameBytes(after.get(i))) {
        compareSpan(stored.get(id), before.get(i), after.get(i));
      }
    }
  }

  private void compareSpan(List<Facts> stored, Item before, Item after) {
    Facts was = read(before);
    Facts is = read(after);
    compareFacts(was, is);
    costHidden |= was.reportedCost() != is.reportedCost();
    compareAttributes(
        Attribute.allOf(before.bytes()),
        Attribute.allOf(after.bytes()),
        !was.usage().equals(is.usage()));
    stored.forEach(each -> compareStored(each, was, before, after));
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
  private void compareAttributes(
      List<Attribute> sent, List<Attribute> masked, boolean usageDiffers) {
    for (int i = 0; i < sent.size(); i++) {
      Attribute attribute = sent.get(i);
      String key = attribute.key();
      usageHidden |=
          usageDiffers
              && !attribute.equals(masked.get(i))
              && (AllowList.isUsageKey(key) || (masker.namesUsage() && !masker.hides(key)));
      if (Enrichment.isDerived(key) && masker.hides(key)) {
        hidden.put(attribute.string(), Masker.MASK);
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
      if (value != null
          && !value.equals(current.get(fact))
          && holds(before, value)
          && !holds(after, value)) {
        hidden.putIfAbsent(value, Masker.MASK);
      }
    }
  }

  private static boolean holds(Item span, String value) {
    return span.without(Enrichment.PREFIX).bytes().text().contains(value);
  }

  private Facts read(Item span) {
    return dialects.read(new SpanView(span.without(Enrichment.PREFIX)));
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
    Item span = maskedSpans.get(spanId);
    (span == null ? Map.<String, String>of() : read(span).metadata())
        .forEach(
            (key, value) ->
                pairs.put(masker.mask(key), masker.hides(key) ? Masker.MASK : masker.mask(value)));
    return pairs;
  }

  /**
   * Returns the masked request with the hidden values taken out of the gateway's own attributes.
   */
  Slice hideIn(Slice sent, Slice masked) {
    Iterator<Item> originals = Requests.items(sent).iterator();
    var request = new RequestWriter(masked.length());
    Requests.forEach(
        masked,
        span ->
            request.write(
                span.envelope(),
                span.bytes().length(),
                out -> hideIn(originals.next(), span, out)));
    return request.finish().view();
  }

  /** Masking keeps every attribute in its place. */
  private void hideIn(Item sent, Item masked, ProtoWriter out) {
    var originals = new ProtoReader(sent.bytes());
    for (var in = new ProtoReader(masked.bytes()); in.next(); ) {
      Slice value =
          in.field() == Span.ATTRIBUTES_FIELD_NUMBER ? replacementOfNext(originals) : null;
      if (value == null) {
        out.raw(in.encoded());
      } else {
        new Attribute(Attribute.of(in.bytes()).key(), value).write(out, in.field());
      }
    }
  }

  /** Returns null for an attribute that masking has dealt with. */
  private @Nullable Slice replacementOfNext(ProtoReader span) {
    span.skipTo(Span.ATTRIBUTES_FIELD_NUMBER);
    return span.attributeName().startsWith(Enrichment.PREFIX.bytes())
        ? replacements
            .computeIfAbsent(
                span.bytes(), pair -> Optional.ofNullable(replacement(Attribute.of(pair))))
            .orElse(null)
        : null;
  }

  private @Nullable Slice replacement(Attribute sent) {
    if (!Enrichment.isDerived(sent.key())) {
      return null;
    }
    int kind = Value.of(sent.value()).kind();
    return kind == AnyValue.STRING_VALUE_FIELD_NUMBER
        ? Redaction.of(text(sent.string()))
        : usageHidden || (costHidden && kind == AnyValue.DOUBLE_VALUE_FIELD_NUMBER)
            ? Redaction.MASK
            : null;
  }
}
