package dev.turngate.turn;

import dev.turngate.otlp.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads zstd frames of one uncompressed block, as RFC 8878 defines them. That spares two
 * calls into the library for each revision.
 */
final class RawFrames {
  static final int MAX_BYTES = 128 << 10;

  /**
   * This is zstd's magic number, and then the flags for one segment whose size takes four bytes.
   */
  private static final byte[] START = HexFormat.of().parseHex("28b52ffda0");

  private static final int BLOCK_HEADER_BYTES = 3;
  private static final int HEADER_BYTES = START.length + Integer.BYTES + BLOCK_HEADER_BYTES;
  private static final int LAST_RAW_BLOCK = 1;

  private RawFrames() {}

  static Slice wrap(Slice plain) {
    return Slice.of(
        putHeader(ByteBuffer.allocate(HEADER_BYTES + plain.length()), plain.length())
            .put(plain.buffer())
            .array());
  }

  /** Returns the plain bytes without a copy, or null for a frame of any other form. */
  static @Nullable Slice unwrap(Slice frame) {
    int length = frame.length() - HEADER_BYTES;
    boolean isRaw =
        length >= 0
            && frame.startsWith(
                Slice.of(putHeader(ByteBuffer.allocate(HEADER_BYTES), length).array()));
    return isRaw ? new Slice(frame.array(), frame.offset() + HEADER_BYTES, length) : null;
  }

  private static ByteBuffer putHeader(ByteBuffer out, int plainBytes) {
    int block = plainBytes << 3 | LAST_RAW_BLOCK;
    return out.order(ByteOrder.LITTLE_ENDIAN)
        .put(START)
        .putInt(plainBytes)
        .putShort((short) block)
        .put((byte) (block >> Short.SIZE));
  }
}
