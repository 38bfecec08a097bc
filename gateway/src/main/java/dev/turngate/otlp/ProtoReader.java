package dev.turngate.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Preconditions;
import com.google.protobuf.WireFormat;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;

/** Steps through the fields of an encoded message. What the caller does not read is skipped. */
public final class ProtoReader {
  private static final int NAME_TAG =
      KeyValue.KEY_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int VALUE_TAG =
      KeyValue.VALUE_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  static final int TEXT_TAG =
      AnyValue.STRING_VALUE_FIELD_NUMBER << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private final byte[] array;
  private final int base;
  private int limit;

  /** The end of the current field. */
  private int at;

  private int tag;
  private int fieldStart;
  private int valueStart;
  private long number;

  public ProtoReader(Slice message) {
    this(message.array(), message.offset(), message.length());
  }

  ProtoReader(byte[] array, int offset, int length) {
    this.array = array;
    base = offset;
    at = base;
    limit = base + length;
  }

  /** Moves to the next field of the current message; false at its end. */
  public boolean next() {
    fieldStart = at;
    if (at >= limit) {
      return false;
    }
    // Most fields of a span have a tag of one byte, and a length of one or two.
    int first = array[at];
    if (first > 7 && (first & 7) == WireFormat.WIRETYPE_LENGTH_DELIMITED && at + 2 < limit) {
      int length = array[at + 1];
      int start = at + 2;
      if (length < 0) {
        length = (length & 0x7F) | (array[start++] << 7);
      }
      if (length >= 0 && length <= limit - start) {
        tag = first;
        number = length;
        valueStart = start;
        at = start + length;
        return true;
      }
    }
    readAnyField();
    return true;
  }

  /** Moves to the next field of this number, which must be there. */
  public void skipTo(int field) {
    do {
      Preconditions.checkState(next());
    } while (field() != field);
  }

  private void readAnyField() {
    long wide = varint();
    tag = (int) wide;
    if (wide >>> Integer.SIZE != 0 || at - fieldStart > 5 || field() == 0) {
      throw cutShort();
    }
    number =
        switch (wireType()) {
          case WireFormat.WIRETYPE_VARINT, WireFormat.WIRETYPE_LENGTH_DELIMITED -> varint();
          case WireFormat.WIRETYPE_FIXED64 -> (long) Words.LONGS.get(array, take(Long.BYTES));
          case WireFormat.WIRETYPE_FIXED32 ->
              Integer.toUnsignedLong((int) Words.INTS.get(array, take(Integer.BYTES)));
          default -> throw malformed("wire type " + wireType() + " is not used in OTLP");
        };
    valueStart = at;
    if (wireType() == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
      if (number < 0 || number > limit - at) {
        throw malformed("field " + field() + " is longer than the message that holds it");
      }
      at += (int) number;
    }
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = array[take(1)];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw malformed("a number is longer than ten bytes");
  }

  private int take(int bytes) {
    if (bytes > limit - at) {
      throw cutShort();
    }
    at += bytes;
    return at - bytes;
  }

  public int field() {
    return tag >>> 3;
  }

  int wireType() {
    return tag & 7;
  }

  /** The value of a varint or fixed-width field. */
  public long number() {
    return number;
  }

  public Slice bytes() {
    return new Slice(array, valueStart, at - valueStart);
  }

  boolean isCleanText() {
    return Text.isClean(array, valueStart, at - valueStart);
  }

  int valueOffset() {
    return valueStart;
  }

  int valueLength() {
    return at - valueStart;
  }

  public String text() {
    return new String(array, valueStart, at - valueStart, UTF_8);
  }

  /** The whole field as encoded, tag included. */
  public Slice encoded() {
    return new Slice(array, fieldStart, at - fieldStart);
  }

  /**
   * Encoders write an attribute as its name, whose tag and length take two bytes, and then its
   * value. Returns where that value starts, or -1 if the attribute that the reader is on has
   * another layout.
   */
  int usualValueOffset() {
    if (at - valueStart < 2 || array[valueStart] != NAME_TAG || array[valueStart + 1] < 0) {
      return -1;
    }
    return contentOffset(valueStart + 2 + array[valueStart + 1], VALUE_TAG);
  }

  /** Returns where the content starts of a field that ends with the current one, or else -1. */
  private int contentOffset(int tagAt, int wantedTag) {
    if (tagAt + 2 > at || array[tagAt] != wantedTag) {
      return -1;
    }
    int length = array[tagAt + 1];
    int start = tagAt + 2;
    if (length < 0 && start < at) {
      length = (length & 0x7F) | (array[start++] << 7);
    }
    return length == at - start ? start : -1;
  }

  /** Whether the attribute that the reader is on is in the usual layout, and is all clean text. */
  boolean isCleanTextAttribute() {
    int valueAt = usualValueOffset();
    int textAt = valueAt < 0 ? -1 : contentOffset(valueAt, TEXT_TAG);
    return textAt >= 0
        && Text.isClean(array, valueStart + 2, array[valueStart + 1])
        && Text.isClean(array, textAt, at - textAt);
  }

  /** Returns the name of the attribute that the reader is on, and stays there. */
  public Slice attributeName() {
    if (usualValueOffset() >= 0) {
      return new Slice(array, valueStart + 2, array[valueStart + 1]);
    }
    int outerTag = tag;
    int outerStart = fieldStart;
    int outerValue = valueStart;
    int offset = 0;
    int length = 0;
    int outer = enter();
    while (next()) {
      if (field() == KeyValue.KEY_FIELD_NUMBER) {
        offset = valueStart;
        length = valueLength();
      }
    }
    leave(outer);
    tag = outerTag;
    fieldStart = outerStart;
    valueStart = outerValue;
    return new Slice(array, offset, length);
  }

  /** Whether the name of the attribute that the reader is on starts so. */
  boolean attributeNameStartsWith(Slice prefix) {
    boolean differsAtOnce =
        prefix.length() > 0
            && usualValueOffset() >= 0
            && array[valueStart + 2] != prefix.array()[prefix.offset()];
    return !differsAtOnce && attributeName().startsWith(prefix);
  }

  /** Descends into this field. Hand the result to {@link #leave}. */
  int enter() {
    int outer = limit;
    limit = at;
    at = valueStart;
    return outer;
  }

  void leave(int outer) {
    at = limit;
    limit = outer;
  }

  private MalformedException cutShort() {
    return malformed("a field is cut short or has no valid tag");
  }

  MalformedException malformed(String cause) {
    return new MalformedException("invalid protobuf at byte " + (fieldStart - base) + ": " + cause);
  }
}
