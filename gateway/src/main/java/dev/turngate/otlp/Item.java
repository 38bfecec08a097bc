package dev.turngate.otlp;

/** One encoded span, with the resource and scope it came under. */
public record Item(Envelope envelope, Slice bytes) {
  /** Tells versions of one span apart. */
  public int digest() {
    return (envelope.resource.fields.hashCode() * 31 + envelope.scope.fields.hashCode()) * 31
        + bytes.hashCode();
  }
}
