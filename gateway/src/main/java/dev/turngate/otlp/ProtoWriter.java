package dev.turngate.otlp;

import static com.google.protobuf.CodedOutputStream.computeUInt32SizeNoTag;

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

  public ProtoWriter varint(int field, long value) {
    return number(field, WireFormat.WIRETYPE_VARINT, value);
  }

  public ProtoWriter fixed64(int field, long value) {
    return number(field, WireFormat.WIRETYPE_FIXED64, value);
  }

  /** Writes nothing for false, as protobuf does. */
  public ProtoWriter flag(int field, boolean value) {
    return value ? varint(field, 1) : this;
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
    return value == null ? this : bytes(field, Slice.of(value));
  }

  /** Copies fields that are encoded already. */
  public ProtoWriter raw(Slice encoded) {
    reserve(encoded.length());
    System.arraycopy(encoded.array(), encoded.offset(), buffer, size, encoded.length());
    size += encoded.length();
    return this;
  }

  /** Opens a nested message; hand the result to {@link #end}. */
  public long begin(int field) {
    return begin(field, 0);
  }

  /** The same, sparing {@link #end} a move of the content when the estimate is about right. */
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

  ProtoWriter clear() {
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
