package dev.turngate.otlp;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;

/** Steps through the fields of an encoded message. What the caller does not read is skipped. */
public final class ProtoReader {
  private final byte[] array;
  private final int base;
  private final CodedInputStream in;
  private int tag;
  private int fieldStart;
  private int valueStart;
  private long number;
  private int unread;

  public ProtoReader(Slice message) {
    array = message.array();
    base = message.offset();
    in = CodedInputStream.newInstance(array, base, message.length());
  }

  /** Moves to the next field of the current message; false at its end. */
  public boolean next() {
    try {
      in.skipRawBytes(unread);
      unread = 0;
      fieldStart = position();
      tag = in.readTag();
      if (tag == 0) {
        return false;
      }
      switch (wireType()) {
        case WireFormat.WIRETYPE_VARINT -> number = readVarint();
        case WireFormat.WIRETYPE_FIXED64 -> number = in.readRawLittleEndian64();
        case WireFormat.WIRETYPE_FIXED32 -> number = Integer.toUnsignedLong(in.readFixed32());
        case WireFormat.WIRETYPE_LENGTH_DELIMITED -> readLength();
        default -> throw malformed("wire type " + wireType() + " is not used in OTLP");
      }
      return true;
    } catch (IOException e) {
      throw malformed("a field is cut short or has no valid tag");
    }
  }

  /** The library lets a tenth byte promise an eleventh here, which its other readers refuse. */
  private long readVarint() throws IOException {
    long value = in.readRawVarint64();
    if (array[position() - 1] < 0) {
      throw malformed("a number is longer than ten bytes");
    }
    return value;
  }

  private void readLength() throws IOException {
    number = readVarint();
    valueStart = position();
    if (number < 0 || number > in.getBytesUntilLimit()) {
      throw malformed("field " + field() + " is longer than the message that holds it");
    }
    unread = (int) number;
  }

  public int field() {
    return WireFormat.getTagFieldNumber(tag);
  }

  int wireType() {
    return WireFormat.getTagWireType(tag);
  }

  /** The value of a varint or fixed-width field. */
  public long number() {
    return number;
  }

  public Slice bytes() {
    return new Slice(array, valueStart, unread);
  }

  public String text() {
    return bytes().text();
  }

  /** The whole field as encoded, tag included. */
  public Slice encoded() {
    return new Slice(array, fieldStart, position() + unread - fieldStart);
  }

  /** Descends into this field. Read to its end, then hand the result to {@link #leave}. */
  int enter() {
    try {
      int outer = in.pushLimit(unread);
      unread = 0;
      return outer;
    } catch (IOException e) {
      throw new AssertionError("the length was checked when it was read", e);
    }
  }

  void leave(int outer) {
    in.popLimit(outer);
  }

  private int position() {
    return base + in.getTotalBytesRead();
  }

  MalformedException malformed(String cause) {
    return new MalformedException("invalid protobuf at byte " + (fieldStart - base) + ": " + cause);
  }
}
