package dev.turngate.otlp;

import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;

/** One encoded span, log record or metric, with the resource and scope it came under. */
public record Item(Envelope envelope, Slice bytes) {
  /** Tells versions of one span apart. */
  public int digest() {
    return (envelope.resource.fields.hashCode() * 31 + envelope.scope.fields.hashCode()) * 31
        + bytes.hashCode();
  }

  /**
   * The span without the attributes whose names start so. Usually it has none, and is not copied.
   */
  public Item without(Key prefix) {
    ProtoWriter kept = null;
    for (var in = new ProtoReader(bytes); in.next(); ) {
      Slice field = in.encoded();
      if (in.field() == Span.ATTRIBUTES_FIELD_NUMBER && isNamed(in, prefix)) {
        var before = new Slice(bytes.array(), bytes.offset(), field.offset() - bytes.offset());
        kept = kept == null ? new ProtoWriter(bytes.length()).raw(before) : kept;
      } else if (kept != null) {
        kept.raw(field);
      }
    }
    return kept == null ? this : new Item(envelope, kept.slice());
  }

  private static boolean isNamed(ProtoReader attribute, Key prefix) {
    boolean matches = false;
    int outer = attribute.enter();
    while (attribute.next()) {
      if (attribute.field() == KeyValue.KEY_FIELD_NUMBER) {
        matches = attribute.bytes().startsWith(prefix.bytes);
      }
    }
    attribute.leave(outer);
    return matches;
  }
}
