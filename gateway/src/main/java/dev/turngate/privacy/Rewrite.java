package dev.turngate.privacy;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.turngate.otlp.Attribute;
import dev.turngate.otlp.MessageType;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Copies an encoded OTLP message and asks about every field that can hold text. It goes by the
 * descriptors, so it misses none, and it leaves out the fields that it does not know.
 */
interface Rewrite {
  /** Each of these returns null to leave the field out. */
  @Nullable Attribute attribute(Attribute attribute);

  /** A log's body, as an encoded {@code AnyValue}. */
  @Nullable Slice body(Slice body);

  /**
   * Any string that is not in an attribute or a body. {@code owner} is the message that has the
   * field.
   */
  @Nullable String text(Slice owner, FieldDescriptor field, String text);

  /** Returns the rewrite that applies within a message. */
  default Rewrite within(Slice message, Descriptor type) {
    return this;
  }

  default Slice apply(Slice request, Signal signal) {
    var out = new ProtoWriter(request.length());
    copy(request, signal.request(), out);
    return out.slice();
  }

  /** Writes what is kept of an encoded {@code KeyValue}. */
  default void copyAttribute(Slice pair, int field, ProtoWriter out) {
    Attribute kept = attribute(Attribute.of(pair));
    if (kept != null) {
      kept.write(out, field);
    }
  }

  private void copy(Slice message, MessageType type, ProtoWriter out) {
    for (var in = new ProtoReader(message); in.next(); ) {
      MessageType.Field field = type.field(in.field());
      if (field == null) {
        continue;
      }
      if (field.message() != null) {
        copyMessage(in.bytes(), field, field.message(), out);
      } else if (field.type() == FieldDescriptor.Type.STRING) {
        out.text(field.number(), text(message, field.descriptor(), in.text()));
      } else if (field.type() != FieldDescriptor.Type.BYTES
          || in.bytes().length() == TraceId.BYTES
          || in.bytes().length() == SpanId.BYTES) {
        out.raw(in.encoded());
      }
    }
  }

  private void copyMessage(
      Slice message, MessageType.Field field, MessageType type, ProtoWriter out) {
    Descriptor descriptor = field.descriptor().getMessageType();
    if (descriptor.equals(KeyValue.getDescriptor())) {
      copyAttribute(message, field.number(), out);
    } else if (descriptor.equals(AnyValue.getDescriptor())) {
      Slice kept = body(message);
      if (kept != null) {
        out.bytes(field.number(), kept);
      }
    } else {
      long begun = out.begin(field.number(), message.length());
      within(message, descriptor).copy(message, type, out);
      out.end(begun);
    }
  }
}
