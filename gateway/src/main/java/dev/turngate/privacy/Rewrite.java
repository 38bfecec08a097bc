package dev.turngate.privacy;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies an OTLP message and asks about every field that can hold text. It goes by the descriptors,
 * so it misses none, and it leaves out the fields that it does not know.
 */
interface Rewrite {
  /** Each of these returns null to leave the field out. */
  @Nullable KeyValue attribute(KeyValue attribute);

  /** A log's body. */
  @Nullable AnyValue body(AnyValue body);

  /** Any string that is not in an attribute or a body. */
  @Nullable String text(Message owner, String field, String text);

  default Message apply(Message message) {
    Message.Builder copy = message.newBuilderForType();
    message
        .getAllFields()
        .forEach(
            (field, values) -> {
              for (Object value : field.isRepeated() ? (List<?>) values : List.of(values)) {
                Object kept = rewrite(message, field, value);
                if (kept != null && field.isRepeated()) {
                  copy.addRepeatedField(field, kept);
                } else if (kept != null) {
                  copy.setField(field, kept);
                }
              }
            });
    return copy.build();
  }

  private @Nullable Object rewrite(Message owner, FieldDescriptor field, Object value) {
    if (value instanceof KeyValue attribute) {
      return attribute(attribute);
    } else if (value instanceof AnyValue body) {
      return body(body);
    } else if (value instanceof Message inner) {
      return apply(inner);
    } else if (value instanceof ByteString id) {
      return id.size() == TraceId.BYTES || id.size() == SpanId.BYTES ? id : null;
    }
    return value instanceof String text ? text(owner, field.getName(), text) : value;
  }
}
