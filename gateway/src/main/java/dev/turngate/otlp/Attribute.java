package dev.turngate.otlp;

import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.List;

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

  /** Reads the attributes of an encoded span, in order. */
  public static List<Attribute> allOf(Slice span) {
    var all = new ArrayList<Attribute>();
    for (var in = new ProtoReader(span); in.next(); ) {
      if (in.field() == Span.ATTRIBUTES_FIELD_NUMBER) {
        all.add(of(in.bytes()));
      }
    }
    return all;
  }

  /** Returns the value if it is a string, and otherwise an empty one. */
  public String string() {
    Value read = Value.of(value);
    return read.kind() == AnyValue.STRING_VALUE_FIELD_NUMBER ? read.encoded().text() : "";
  }

  /** Writes the attribute under the given field number. */
  public void write(ProtoWriter out, int field) {
    long begun = out.begin(field, key.length() + value.length() + 6);
    out.text(KeyValue.KEY_FIELD_NUMBER, key).bytes(KeyValue.VALUE_FIELD_NUMBER, value).end(begun);
  }
}
