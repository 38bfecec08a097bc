package dev.turngate.otlp;

import java.nio.ByteBuffer;
import java.util.HexFormat;

/** Span ids are held as longs; 0 is no span. */
public final class SpanId {
  public static final int BYTES = 8;

  private SpanId() {}

  public static long of(Slice bytes) {
    return bytes.length() == BYTES ? ByteBuffer.wrap(bytes.array()).getLong(bytes.offset()) : 0;
  }

  public static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }
}
