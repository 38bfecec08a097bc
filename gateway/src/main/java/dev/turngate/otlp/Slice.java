package dev.turngate.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A range of an array, equal when the bytes are. The bytes never change, unless the slice came out
 * of a {@link Borrowed}.
 */
public final class Slice implements Comparable<Slice> {
  public static final Slice EMPTY = of(new byte[0]);

  private final byte[] array;
  private final int offset;
  private final int length;
  private int hash;

  public Slice(byte[] array, int offset, int length) {
    this.array = array;
    this.offset = offset;
    this.length = length;
  }

  public static Slice of(byte[] array) {
    return new Slice(array, 0, array.length);
  }

  public static Slice of(String text) {
    return of(text.getBytes(UTF_8));
  }

  public byte[] array() {
    return array;
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  public String text() {
    return new String(array, offset, length, UTF_8);
  }

  public ByteBuffer buffer() {
    return ByteBuffer.wrap(array, offset, length);
  }

  public byte[] copy() {
    return Arrays.copyOfRange(array, offset, offset + length);
  }

  public void writeTo(OutputStream out) throws IOException {
    out.write(array, offset, length);
  }

  public Slice sha256() {
    try {
      var digest = MessageDigest.getInstance("SHA-256");
      digest.update(array, offset, length);
      return of(digest.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has it", e);
    }
  }

  public boolean startsWith(Slice prefix) {
    return length >= prefix.length
        && (prefix.length == 0 || array[offset] == prefix.array[prefix.offset])
        && matchesAt(0, prefix);
  }

  public boolean endsWith(Slice suffix) {
    return length >= suffix.length && matchesAt(length - suffix.length, suffix);
  }

  private boolean matchesAt(int at, Slice part) {
    return Arrays.equals(
        array,
        offset + at,
        offset + at + part.length,
        part.array,
        part.offset,
        part.offset + part.length);
  }

  /** Keeps a hash map fast whatever keys a sender picks. */
  @Override
  public int compareTo(Slice that) {
    return Arrays.compare(
        array, offset, offset + length, that.array, that.offset, that.offset + that.length);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof Slice that
            && Arrays.equals(
                array,
                offset,
                offset + length,
                that.array,
                that.offset,
                that.offset + that.length));
  }

  @Override
  public int hashCode() {
    return crc32c();
  }

  /**
   * This checksum is part of the stored formats, and it picks a trace's Kafka partition. It must
   * never change.
   */
  public int crc32c() {
    if (hash == 0) {
      var crc = new CRC32C();
      crc.update(array, offset, length);
      hash = (int) crc.getValue();
    }
    return hash;
  }
}
