package dev.turngate.otlp;

import io.opentelemetry.proto.common.v1.KeyValue;

/** One attribute, whose value stays an encoded {@code AnyValue}. */
public record Attribute(String key, Slice value) {
  /** Reads an encoded {@code KeyValue}. */
  public static Attribute of(Slice pair) {
    String key = "";
    Slice value = Slice.EMPTY;
    for (var in = new ProtoReader(pair); in.next(); ) {
      if (in.field() == KeyValue.KEY_FIELD_NUMBER) {
        key = in.text();
      } else if (in.field() == KeyValue.VALUE_FIELD_NUMBER) {
        value = in.bytes();
      }
    }
    return new Attribute(key, value);
  }

  /** Writes the attribute under the given field number. */
  public void write(ProtoWriter out, int field) {
    long begun = out.begin(field, key.length() + value.length() + 6);
    out.text(KeyValue.KEY_FIELD_NUMBER, key).bytes(KeyValue.VALUE_FIELD_NUMBER, value).end(begun);
  }
}
