package dev.turngate.otlp;

import com.google.protobuf.WireFormat;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.List;

/** One encoded span, log record or metric, with the resource and scope it came under. */
public record Item(Envelope envelope, Slice bytes) {
  /** Tells versions of one span apart. */
  public int digest() {
    return (envelope.resource.fields.crc32c() * 31 + envelope.scope.fields.crc32c()) * 31
        + bytes.crc32c();
  }

  /** Whether the two items, with their resources and scopes, are encoded alike. */
  public boolean hasSameBytes(Item other) {
    return bytes.equals(other.bytes)
        && envelope.resource.fields.equals(other.envelope.resource.fields)
        && envelope.scope.fields.equals(other.envelope.scope.fields);
  }

  /** Returns the item in a form that is the same however its fields were encoded. */
  public Slice canonical(Signal signal) {
    return ProtoToJson.convert(Requests.encode(List.of(this)), signal.request());
  }

  /**
   * The span without the attributes whose names start so. Usually it has none, and is not copied.
   */
  public Item without(Key prefix) {
    var in = new ProtoReader(bytes);
    do {
      if (!in.next()) {
        return this;
      }
    } while (!isNamed(in, prefix));
    var kept = new ProtoWriter(bytes.length());
    for (var all = new ProtoReader(bytes); all.next(); ) {
      if (!isNamed(all, prefix)) {
        kept.raw(all.encoded());
      }
    }
    return new Item(envelope, kept.slice());
  }

  /** Returns the span with another parent, or with none for 0. */
  public Item withParent(long parentId, boolean isRemote) {
    var out = new ProtoWriter(bytes.length() + 16);
    long flags = 0;
    for (var in = new ProtoReader(bytes); in.next(); ) {
      if (in.field() == Span.FLAGS_FIELD_NUMBER) {
        flags = in.number() & ~SpanView.REMOTE_PARENT;
      } else if (in.field() != Span.PARENT_SPAN_ID_FIELD_NUMBER) {
        out.raw(in.encoded());
      }
    }
    if (parentId != 0) {
      out.bytes(Span.PARENT_SPAN_ID_FIELD_NUMBER, SpanId.bytes(parentId));
    }
    out.number(
        Span.FLAGS_FIELD_NUMBER,
        WireFormat.WIRETYPE_FIXED32,
        isRemote ? flags | SpanView.REMOTE_PARENT : flags);
    return new Item(envelope, out.slice());
  }

  /** Returns the span without its attributes and events that are over the size. */
  public Item withoutLarge(int maxBytes) {
    var kept = new ProtoWriter(0);
    for (var in = new ProtoReader(bytes); in.next(); ) {
      boolean optional =
          in.field() == Span.ATTRIBUTES_FIELD_NUMBER || in.field() == Span.EVENTS_FIELD_NUMBER;
      if (!optional || in.valueLength() <= maxBytes) {
        kept.raw(in.encoded());
      }
    }
    return new Item(envelope, kept.slice());
  }

  private static boolean isNamed(ProtoReader attribute, Key prefix) {
    return attribute.field() == Span.ATTRIBUTES_FIELD_NUMBER
        && attribute.attributeNameStartsWith(prefix.bytes);
  }
}
