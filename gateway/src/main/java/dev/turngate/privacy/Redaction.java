package dev.turngate.privacy;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Masks and trims one request. */
final class Redaction implements Rewrite {
  private static final String DERIVED = "turngate.";

  private final Masker masker;
  private final long maxBytes;

  /** Values that a key hid. The gateway may have copied one, as it does a session's id. */
  private final Set<String> hidden = new HashSet<>();

  Redaction(Masker masker, long maxBytes) {
    this.masker = masker;
    this.maxBytes = maxBytes;
  }

  /** Call it before {@link #apply}, since a copy may come before its source. */
  void noteHidden(Message request) {
    new Rewrite() {
      @Override
      public @Nullable KeyValue attribute(KeyValue attribute) {
        if (masker.hides(attribute.getKey())) {
          AnyValue value = attribute.getValue();
          hidden.add(
              value.hasIntValue() ? Long.toString(value.getIntValue()) : value.getStringValue());
        }
        return null;
      }

      @Override
      public @Nullable AnyValue body(AnyValue body) {
        return null;
      }

      @Override
      public @Nullable String text(Message owner, String field, String text) {
        return null;
      }
    }.apply(request);
  }

  @Override
  public KeyValue attribute(KeyValue attribute) {
    String key = attribute.getKey();
    AnyValue value = attribute.getValue();
    boolean ours = key.startsWith(DERIVED);
    if (masker.hides(key)
        || (ours && !value.getStringValue().isEmpty() && hidden.contains(value.getStringValue()))) {
      value = of(Masker.MASK);
    } else {
      boolean isId =
          ours && value.getStringValue().matches("\\p{XDigit}{16}") && key.endsWith(".span_id");
      value = isId ? of(value.getStringValue()) : body(value);
    }
    return KeyValue.newBuilder().setKey(text(key)).setValue(value).build();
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
    if (value.isValidUtf8()) {
      return ByteString.copyFromUtf8(text(value.toStringUtf8()));
    }
    ByteString masked =
        ByteString.copyFrom(
            masker.mask(value.toString(StandardCharsets.ISO_8859_1)), StandardCharsets.ISO_8859_1);
    return masked.size() <= maxBytes ? masked : ByteString.copyFromUtf8(Trim.mark(masked.size()));
  }

  @Override
  public String text(Message owner, String field, String text) {
    return text(text);
  }

  /** For what the gateway read from a span. */
  String derived(String text) {
    return hidden.contains(text) ? Masker.MASK : text(text);
  }

  /** Masking comes first: a cut could leave half a secret that no pattern knows. */
  String text(String text) {
    return Trim.to(maxBytes, masker.masksNothing() ? text : masker.mask(text));
  }

  private static AnyValue of(String text) {
    return AnyValue.newBuilder().setStringValue(text).build();
  }
}
