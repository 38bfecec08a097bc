package dev.turngate.otlp;

import org.jspecify.annotations.Nullable;

/** The fields of a flat message by number. An absent one reads as zero or empty. */
public final class Fields {
  private final long[] numbers;
  private final @Nullable Slice[] bytes;

  public Fields(Slice message, int highestField) {
    numbers = new long[highestField + 1];
    bytes = new Slice[highestField + 1];
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() <= highestField) {
        numbers[in.field()] = in.number();
        bytes[in.field()] = in.bytes();
      }
    }
  }

  public boolean has(int field) {
    return bytes[field] != null;
  }

  public long number(int field) {
    return numbers[field];
  }

  public Slice bytes(int field) {
    Slice value = bytes[field];
    return value == null ? Slice.EMPTY : value;
  }

  public String text(int field) {
    return bytes(field).text();
  }

  public @Nullable String textOrNull(int field) {
    return has(field) ? text(field) : null;
  }
}
