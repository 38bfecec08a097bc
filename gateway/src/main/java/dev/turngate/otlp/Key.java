package dev.turngate.otlp;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An attribute's name, prepared for lookup among encoded attributes. */
public final class Key {
  private final String name;
  private final boolean isPrefix;
  final Slice bytes;
  final int hash;

  /** This is {@link #startBit} of the names that start so. */
  final long startBit;

  private Key(String name) {
    this.name = name;
    isPrefix = name.endsWith(".");
    this.bytes = Slice.of(name);
    this.hash = hash(bytes.array(), 0, bytes.length());
    startBit = bytes.length() < Long.BYTES ? -1 : startBit(bytes.array(), 0);
  }

  public static Key of(String name) {
    return new Key(name);
  }

  /** Several names with one prefix. */
  public static Key[] all(String prefix, String... suffixes) {
    return Arrays.stream(suffixes).map(suffix -> of(prefix + suffix)).toArray(Key[]::new);
  }

  public Slice bytes() {
    return bytes;
  }

  /** A name that ends in a dot stands for all that start so. */
  public boolean isPrefix() {
    return isPrefix;
  }

  /** A name's length and its two ends tell nearly all names apart. */
  static int hash(byte[] array, int at, int length) {
    long sample = length;
    if (length >= Long.BYTES) {
      sample +=
          (long) Words.LONGS.get(array, at) * 31
              + (long) Words.LONGS.get(array, at + length - Long.BYTES);
    } else if (length > 0) {
      sample += array[at] << 16 ^ array[at + length - 1] << 8;
    }
    return (int) (((sample ^ (sample >>> 29)) * 0x9E3779B97F4A7C15L) >>> 32);
  }

  /** Returns one bit, which follows from a name's first eight bytes. */
  static long startBit(byte[] array, int at) {
    return 1L << (((long) Words.LONGS.get(array, at) * 0x9E3779B97F4A7C15L) >>> 58);
  }

  boolean isAt(byte[] array, int offset, int length) {
    return Arrays.equals(array, offset, offset + length, bytes.array(), 0, bytes.length());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key that && hash == that.hash && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
