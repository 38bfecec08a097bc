package dev.turngate.otlp;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An OTLP message's fields, taken from the generated descriptors and laid out for lookup. */
public final class MessageType {
  /** Protobuf's own parsers stop here, so anything deeper would fail at a provider. */
  static final int MAX_DEPTH = 100;

  /** Names from before OTLP 0.19, which Tempo's export still uses. */
  private static final Map<String, String> OLD_NAMES =
      Map.of(
          "resource_spans", "batches",
          "scope_spans", "instrumentationLibrarySpans",
          "scope", "instrumentationLibrary");

  private static final Map<Descriptor, MessageType> ROOTS = new ConcurrentHashMap<>();

  /**
   * One field.
   *
   * @param idBytes the length of a trace or span id, which JSON writes as hex; otherwise 0
   */
  public record Field(
      FieldDescriptor descriptor,
      int number,
      FieldDescriptor.Type type,
      int wireType,
      boolean repeated,
      int idBytes,
      @Nullable MessageType message) {

    /** Repeated numbers may also come as one run of bytes. */
    boolean packable() {
      return repeated && wireType != WireFormat.WIRETYPE_LENGTH_DELIMITED;
    }
  }

  /** Every OTLP field number is below this, so a set of them fits in a long. */
  private final @Nullable Field[] byNumber = new Field[Long.SIZE];

  private final Map<String, Field> byName = new HashMap<>();

  final boolean isAttribute;

  private MessageType(Descriptor descriptor) {
    isAttribute = descriptor.equals(KeyValue.getDescriptor());
  }

  static MessageType of(Descriptor root) {
    return ROOTS.computeIfAbsent(root, key -> of(root, new HashMap<>()));
  }

  private static MessageType of(Descriptor descriptor, Map<Descriptor, MessageType> known) {
    var type = new MessageType(descriptor);
    var earlier = known.putIfAbsent(descriptor, type);
    if (earlier != null) {
      return earlier;
    }
    for (FieldDescriptor each : descriptor.getFields()) {
      boolean nested = each.getType() == FieldDescriptor.Type.MESSAGE;
      var field =
          new Field(
              each,
              each.getNumber(),
              each.getType(),
              each.getLiteType().getWireType(),
              each.isRepeated(),
              idBytes(each.getName()),
              nested ? of(each.getMessageType(), known) : null);
      type.byNumber[field.number()] = field;
      type.byName.put(each.getJsonName(), field);
      type.byName.put(each.getName(), field);
      type.byName.put(OLD_NAMES.getOrDefault(each.getName(), each.getName()), field);
    }
    return type;
  }

  private static int idBytes(String fieldName) {
    return switch (fieldName) {
      case "trace_id" -> TraceId.BYTES;
      case "span_id", "parent_span_id" -> SpanId.BYTES;
      default -> 0;
    };
  }

  /** Returns null for a field that this version of OTLP lacks. */
  public @Nullable Field field(int number) {
    return number < byNumber.length ? byNumber[number] : null;
  }

  @Nullable Field field(String jsonName) {
    return byName.get(jsonName);
  }
}
