package dev.turngate.otlp;

import java.nio.ByteBuffer;
import java.util.HexFormat;

/** The 16 bytes that name a trace. */
public record TraceId(long high, long low) implements Comparable<TraceId> {
  public static final int BYTES = 16;

  /** No trace has this id. It stands for any that is impossible. */
  public static final TraceId INVALID = new TraceId(0, 0);

  public static TraceId of(Slice bytes) {
    if (bytes.length() != BYTES) {
      return INVALID;
    }
    return new TraceId(Words.bigEndian(bytes, 0), Words.bigEndian(bytes, Long.BYTES));
  }

  public Slice bytes() {
    return Slice.of(ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array());
  }

  public String hex() {
    return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
  }

  @Override
  public int compareTo(TraceId that) {
    return high != that.high ? Long.compare(high, that.high) : Long.compare(low, that.low);
  }
}
