package dev.turngate.privacy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Utf8;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.turngate.dialect.MadeFromLogs;
import dev.turngate.otlp.Attribute;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Value;
import dev.turngate.turn.Enrichment;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.ArrayValue;
import io.opentelemetry.proto.common.v1.InstrumentationScope;
import io.opentelemetry.proto.common.v1.KeyValueList;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Changes every text in a request, and replaces the whole value of the attributes that it hides.
 */
final class Redaction implements Rewrite {
  static final Slice MASK = of(Masker.MASK);
  private static final Pattern SPAN_ID = Pattern.compile("\\p{XDigit}{16}");
  private static final int MAX_REMEMBERED_BYTES = 256;

  private final Predicate<String> hides;
  private final UnaryOperator<String> change;
  private final UnaryOperator<Slice> changeBinary;

  /** A text of up to so many bytes is known to stay as it is. */
  private final long safeBytes;

  /**
   * Short attributes that stay as they are, each in the slot of its hash. Most spans repeat them.
   * Threads may race here, since a slice never changes.
   */
  private final @Nullable Slice[] unchanged = new Slice[4096];

  /** This takes over for the spans that were made from logs, if those need other rules. */
  private @Nullable Redaction ofMadeSpans;

  private boolean isOfMadeSpans;

  private Redaction(
      Predicate<String> hides,
      UnaryOperator<String> change,
      UnaryOperator<Slice> changeBinary,
      long safeBytes) {
    this.hides = hides;
    this.change = change;
    this.changeBinary = changeBinary;
    this.safeBytes = safeBytes;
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
        bytes -> Slice.of(masker.mask(new String(bytes.copy(), ISO_8859_1)).getBytes(ISO_8859_1)),
        -1);
  }

  static Redaction trimming(long maxBytes) {
    return new Redaction(
        key -> false,
        text -> Trim.to(maxBytes, text),
        bytes -> bytes.length() <= maxBytes ? bytes : Slice.of(Trim.mark(bytes.length())),
        maxBytes);
  }

  @Override
  public Rewrite within(Slice message, Descriptor type) {
    if (ofMadeSpans == null || !type.equals(ScopeSpans.getDescriptor())) {
      return this;
    }
    Slice scope =
        new Fields(message, ScopeSpans.SCOPE_FIELD_NUMBER).bytes(ScopeSpans.SCOPE_FIELD_NUMBER);
    String name =
        new Fields(scope, InstrumentationScope.NAME_FIELD_NUMBER)
            .text(InstrumentationScope.NAME_FIELD_NUMBER);
    return name.equals(MadeFromLogs.SCOPE) ? ofMadeSpans : this;
  }

  @Override
  public void copyAttribute(Slice pair, int field, ProtoWriter out) {
    if (pair.length() <= safeBytes || pair.equals(unchanged[slotOf(pair)])) {
      out.bytes(field, pair);
      return;
    }
    Attribute sent = Attribute.of(pair);
    Attribute kept = attribute(sent);
    kept.write(out, field);
    if (pair.length() <= MAX_REMEMBERED_BYTES && out.endsWith(pair) && kept.equals(sent)) {
      unchanged[slotOf(pair)] = Slice.of(pair.copy());
    }
  }

  private int slotOf(Slice pair) {
    return pair.length() > MAX_REMEMBERED_BYTES ? 0 : pair.hashCode() & (unchanged.length - 1);
  }

  @Override
  public Attribute attribute(Attribute attribute) {
    String key = attribute.key();
    Value value = Value.of(attribute.value());
    boolean isOurSpanId =
        key.startsWith(Enrichment.PREFIX.toString())
            && key.endsWith(".span_id")
            && SPAN_ID.matcher(value.utf8().text()).matches();
    return new Attribute(
        change.apply(key),
        hides.test(key) ? MASK : isOurSpanId ? value.canonical() : changed(value));
  }

  @Override
  public Slice body(Slice body) {
    return changed(Value.of(body));
  }

  private Slice changed(Value value) {
    return switch (value.kind()) {
      case AnyValue.STRING_VALUE_FIELD_NUMBER, AnyValue.INT_VALUE_FIELD_NUMBER ->
          changedText(value);
      case AnyValue.BYTES_VALUE_FIELD_NUMBER ->
          new ProtoWriter(0).bytes(value.kind(), changedBytes(value.encoded())).slice();
      case AnyValue.ARRAY_VALUE_FIELD_NUMBER, AnyValue.KVLIST_VALUE_FIELD_NUMBER ->
          changedMembers(value);
      default -> value.canonical();
    };
  }

  private Slice changedText(Value value) {
    if (value.encoded().length() <= safeBytes) {
      return value.canonical();
    }
    String text = String.valueOf(value.text());
    String changed = change.apply(text);
    return changed.equals(text) ? value.canonical() : of(changed);
  }

  private Slice changedBytes(Slice bytes) {
    return Utf8.isWellFormed(bytes.array(), bytes.offset(), bytes.length())
        ? Slice.of(change.apply(bytes.text()))
        : changeBinary.apply(bytes);
  }

  private Slice changedMembers(Value container) {
    var out = new ProtoWriter(container.encoded().length());
    long begun = out.begin(container.kind(), container.encoded().length());
    for (Slice member : container.members()) {
      if (container.kind() == AnyValue.ARRAY_VALUE_FIELD_NUMBER) {
        out.bytes(ArrayValue.VALUES_FIELD_NUMBER, body(member));
      } else {
        attribute(Attribute.of(member)).write(out, KeyValueList.VALUES_FIELD_NUMBER);
      }
    }
    out.end(begun);
    return out.slice();
  }

  @Override
  public String text(Slice owner, FieldDescriptor field, String text) {
    Descriptor type = field.getContainingType();
    if (isOfMadeSpans && type.equals(Status.getDescriptor()) && hides.test(MadeFromLogs.STATUS)) {
      return Masker.MASK;
    }
    // Such a span's name is its operation, and then the name of its agent, model or tool.
    boolean namesHidden =
        isOfMadeSpans
            && type.equals(Span.getDescriptor())
            && field.getNumber() == Span.NAME_FIELD_NUMBER
            && Attribute.allOf(owner).stream()
                .anyMatch(each -> hides.test(each.key()) && text.endsWith(" " + each.string()));
    return namesHidden ? text.split(" ", 2)[0] : change.apply(text);
  }

  /** Returns the text as an encoded {@code AnyValue}. */
  static Slice of(String text) {
    return new ProtoWriter(text.length()).text(AnyValue.STRING_VALUE_FIELD_NUMBER, text).slice();
  }
}
