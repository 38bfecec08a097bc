package dev.turngate.otlp;

import java.io.ByteArrayOutputStream;

/** Gathers what is written, and hands it over without a copy. */
public final class SliceStream extends ByteArrayOutputStream {
  /** More was written than is allowed. */
  public static final class Full extends RuntimeException {}

  private final int maxBytes;

  public SliceStream(int expectedBytes) {
    this(expectedBytes, Integer.MAX_VALUE);
  }

  public SliceStream(int expectedBytes, int maxBytes) {
    super(expectedBytes);
    this.maxBytes = maxBytes;
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    if (length > (long) maxBytes - count) {
      throw new Full();
    }
    super.write(bytes, offset, length);
  }

  public Slice slice() {
    return new Slice(buf, 0, count);
  }
}
