package dev.turngate.otlp;

import io.opentelemetry.proto.trace.v1.Span;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** Span ids are held as longs; 0 is no span. */
public final class SpanId {
  public static final int BYTES = 8;

  private SpanId() {}

  public static long of(Slice bytes) {
    return bytes.length() == BYTES ? Words.bigEndian(bytes, 0) : 0;
  }

  public static long of(Item span) {
    long id = 0;
    for (var in = new ProtoReader(span.bytes()); in.next(); ) {
      id = in.field() == Span.SPAN_ID_FIELD_NUMBER ? of(in.bytes()) : id;
    }
    return id;
  }

  public static Slice bytes(long id) {
    return Slice.of(ByteBuffer.allocate(BYTES).putLong(id).array());
  }

  public static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }
}
