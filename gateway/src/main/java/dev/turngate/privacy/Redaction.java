package dev.turngate.privacy;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.turngate.dialect.MadeFromLogs;
import dev.turngate.turn.Enrichment;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.nio.charset.StandardCharsets;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Changes every text in a request, and replaces the whole value of the attributes that it hides.
 */
final class Redaction implements Rewrite {
  private final Predicate<String> hides;
  private final UnaryOperator<String> change;
  private final UnaryOperator<ByteString> changeBinary;

  /** This takes over for the spans that were made from logs, if those need other rules. */
  private @Nullable Redaction ofMadeSpans;

  private boolean isOfMadeSpans;

  private Redaction(
      Predicate<String> hides,
      UnaryOperator<String> change,
      UnaryOperator<ByteString> changeBinary) {
    this.hides = hides;
    this.change = change;
    this.changeBinary = changeBinary;
  }

  static Redaction masking(Masker masker) {
    Redaction ofMade =
        masking(
            masker,
            key ->
                masker.hides(key)
                    || MadeFromLogs.SOURCES.get(key).stream().anyMatch(masker::hides));
    ofMade.isOfMadeSpans = true;
    Redaction all = masking(masker, masker::hides);
    all.ofMadeSpans = ofMade;
    return all;
  }

  private static Redaction masking(Masker masker, Predicate<String> hides) {
    return new Redaction(
        hides,
        masker::mask,
        bytes ->
            ByteString.copyFrom(
                masker.mask(bytes.toString(StandardCharsets.ISO_8859_1)),
                StandardCharsets.ISO_8859_1));
  }

  static Redaction trimming(long maxBytes) {
    return new Redaction(
        key -> false,
        text -> Trim.to(maxBytes, text),
        bytes ->
            bytes.size() <= maxBytes ? bytes : ByteString.copyFromUtf8(Trim.mark(bytes.size())));
  }

  @Override
  public Message apply(Message message) {
    return ofMadeSpans != null
            && message instanceof ScopeSpans spans
            && spans.getScope().getName().equals(MadeFromLogs.SCOPE)
        ? ofMadeSpans.apply(message)
        : Rewrite.super.apply(message);
  }

  @Override
  public KeyValue attribute(KeyValue attribute) {
    String key = attribute.getKey();
    AnyValue value = attribute.getValue();
    boolean isOurSpanId =
        key.startsWith(Enrichment.PREFIX.toString())
            && key.endsWith(".span_id")
            && value.getStringValue().matches("\\p{XDigit}{16}");
    return KeyValue.newBuilder()
        .setKey(text(key))
        .setValue(
            hides.test(key)
                ? of(Masker.MASK)
                : isOurSpanId ? of(value.getStringValue()) : body(value))
        .build();
  }

  @Override
  public AnyValue body(AnyValue value) {
    var copy = AnyValue.newBuilder();
    switch (value.getValueCase()) {
      case STRING_VALUE -> copy.setStringValue(text(value.getStringValue()));
      case BYTES_VALUE -> copy.setBytesValue(bytes(value.getBytesValue()));
      case ARRAY_VALUE ->
          copy.getArrayValueBuilder()
              .addAllValues(
                  value.getArrayValue().getValuesList().stream().map(this::body).toList());
      case KVLIST_VALUE ->
          copy.getKvlistValueBuilder()
              .addAllValues(
                  value.getKvlistValue().getValuesList().stream().map(this::attribute).toList());
      case BOOL_VALUE -> copy.setBoolValue(value.getBoolValue());
      case DOUBLE_VALUE -> copy.setDoubleValue(value.getDoubleValue());
      case INT_VALUE -> {
        String digits = Long.toString(value.getIntValue());
        return text(digits).equals(digits)
            ? copy.setIntValue(value.getIntValue()).build()
            : of(text(digits));
      }
      default -> {}
    }
    return copy.build();
  }

  private ByteString bytes(ByteString value) {
    return value.isValidUtf8()
        ? ByteString.copyFromUtf8(text(value.toStringUtf8()))
        : changeBinary.apply(value);
  }

  @Override
  public String text(Message owner, String field, String text) {
    if (isOfMadeSpans && owner instanceof Status && hides.test(MadeFromLogs.STATUS)) {
      return Masker.MASK;
    }
    // Such a span's name is its operation, and then the name of its agent, model or tool.
    boolean namesHidden =
        isOfMadeSpans
            && owner instanceof Span span
            && field.equals("name")
            && span.getAttributesList().stream()
                .anyMatch(
                    each ->
                        hides.test(each.getKey())
                            && text.endsWith(" " + each.getValue().getStringValue()));
    return namesHidden ? text.split(" ", 2)[0] : text(text);
  }

  String text(String text) {
    return change.apply(text);
  }

  static AnyValue of(String text) {
    return AnyValue.newBuilder().setStringValue(text).build();
  }
}
