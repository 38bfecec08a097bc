package dev.turngate.otlp;

import static com.google.protobuf.CodedOutputStream.computeUInt32SizeNoTag;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.WireFormat;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Builds an encoded message front to back. Unlike protobuf's own writer it needs no sizes in
 * advance: a nested message's length is filled in when the message ends.
 */
public final class ProtoWriter {
  private static final int MAX_VARINT_BYTES = 10;

  private byte[] buffer;
  private int size;

  public ProtoWriter(int expectedBytes) {
    buffer = new byte[expectedBytes + MAX_VARINT_BYTES];
  }

  /** Writes over the array, for as long as that has room. */
  public ProtoWriter(byte[] room) {
    buffer = room;
  }

  public ProtoWriter varint(int field, long value) {
    return number(field, WireFormat.WIRETYPE_VARINT, value);
  }

  public ProtoWriter fixed64(int field, long value) {
    return number(field, WireFormat.WIRETYPE_FIXED64, value);
  }

  /** Writes nothing for zero, as protobuf does. */
  public ProtoWriter unlessZero(int field, long value) {
    return value == 0 ? this : varint(field, value);
  }

  public ProtoWriter flag(int field, boolean value) {
    return unlessZero(field, value ? 1 : 0);
  }

  ProtoWriter number(int field, int wireType, long value) {
    tag(field, wireType);
    return untagged(wireType, value);
  }

  /** One element of a packed field. */
  ProtoWriter untagged(int wireType, long value) {
    if (wireType == WireFormat.WIRETYPE_VARINT) {
      rawVarint(value);
      return this;
    }
    reserve(Long.BYTES);
    Words.LONGS.set(buffer, size, value);
    size += wireType == WireFormat.WIRETYPE_FIXED64 ? Long.BYTES : Integer.BYTES;
    return this;
  }

  public ProtoWriter bytes(int field, Slice value) {
    tag(field, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    rawVarint(value.length());
    return raw(value);
  }

  /** Writes nothing for null. */
  public ProtoWriter text(int field, @Nullable String value) {
    if (value == null) {
      return this;
    }
    byte[] utf8 = value.getBytes(UTF_8);
    tag(field, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    rawVarint(utf8.length);
    return raw(utf8, 0, utf8.length);
  }

  /** Copies fields that are encoded already. */
  public ProtoWriter raw(Slice encoded) {
    return raw(encoded.array(), encoded.offset(), encoded.length());
  }

  private ProtoWriter raw(byte[] array, int offset, int length) {
    reserve(length);
    System.arraycopy(array, offset, buffer, size, length);
    size += length;
    return this;
  }

  /** Opens a nested message; hand the result to {@link #end}. */
  public long begin(int field) {
    return begin(field, 0);
  }

  /**
   * This does the same, sparing {@link #end} a move of the content when the estimate is about
   * right.
   */
  public long begin(int field, int expectedBytes) {
    tag(field, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    long lengthAt = size;
    rawVarint(expectedBytes);
    return lengthAt << Integer.SIZE | size;
  }

  public void end(long begun) {
    int lengthAt = (int) (begun >>> Integer.SIZE);
    int contentAt = (int) begun;
    int length = size - contentAt;
    int wantedAt = lengthAt + computeUInt32SizeNoTag(length);
    if (wantedAt != contentAt) {
      reserve(MAX_VARINT_BYTES);
      System.arraycopy(buffer, contentAt, buffer, wantedAt, length);
    }
    size = lengthAt;
    rawVarint(length);
    size += length;
  }

  public int size() {
    return size;
  }

  public boolean endsWith(Slice bytes) {
    return slice().endsWith(bytes);
  }

  public ProtoWriter clear() {
    size = 0;
    return this;
  }

  /** What has been written, without a copy. */
  public Slice slice() {
    return new Slice(buffer, 0, size);
  }

  private void tag(int field, int wireType) {
    rawVarint(field << 3 | wireType);
  }

  private void rawVarint(long value) {
    if ((value & ~0x7FL) == 0 && size < buffer.length) {
      buffer[size++] = (byte) value;
    } else {
      longVarint(value);
    }
  }

  private void longVarint(long value) {
    reserve(MAX_VARINT_BYTES);
    byte[] into = buffer;
    int at = size;
    for (; (value & ~0x7FL) != 0; value >>>= 7) {
      into[at++] = (byte) (value | 0x80);
    }
    into[at] = (byte) value;
    size = at + 1;
  }

  private void reserve(int bytes) {
    if (bytes > buffer.length - size) {
      grow(bytes);
    }
  }

  private void grow(int bytes) {
    int wanted = size + bytes + 4 * MAX_VARINT_BYTES;
    buffer = Arrays.copyOf(buffer, Math.max(wanted, buffer.length + buffer.length / 2));
  }
}
