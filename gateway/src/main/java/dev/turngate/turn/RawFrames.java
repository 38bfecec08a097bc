package dev.turngate.turn;

import dev.turngate.otlp.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads zstd frames of one uncompressed block, as RFC 8878 defines them. A call into the
 * library costs more than a turn's facts do to encode.
 */
final class RawFrames {
  static final int MAX_BYTES = 128 << 10;

  /**
   * This is zstd's magic number, and then the flags for one segment whose size takes four bytes.
   */
  private static final Slice START = Slice.of(HexFormat.of().parseHex("28b52ffda0"));

  private static final int BLOCK_HEADER_AT = START.length() + Integer.BYTES;
  private static final int HEADER_BYTES = BLOCK_HEADER_AT + 3;
  private static final int LAST_RAW_BLOCK = 1;

  private RawFrames() {}

  static Slice wrap(Slice plain) {
    int block = plain.length() << 3 | LAST_RAW_BLOCK;
    return Slice.of(
        ByteBuffer.allocate(HEADER_BYTES + plain.length())
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(START.buffer())
            .putInt(plain.length())
            .putShort((short) block)
            .put((byte) (block >> Short.SIZE))
            .put(plain.buffer())
            .array());
  }

  /** Returns the plain bytes without a copy, or null for a frame of any other form. */
  static @Nullable Slice unwrap(Slice frame) {
    int length = frame.length() - HEADER_BYTES;
    boolean isRaw =
        length >= 0
            && frame.startsWith(START)
            && frame
                        .buffer()
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .getInt(frame.offset() + BLOCK_HEADER_AT - 1)
                    >>> Byte.SIZE
                == (length << 3 | LAST_RAW_BLOCK);
    return isRaw ? new Slice(frame.array(), frame.offset() + HEADER_BYTES, length) : null;
  }
}
