package dev.turngate.turn;

import dev.turngate.otlp.Slice;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Factory;

/** Writes and reads the journal's quick form: a tag, the plain length, and one LZ4 block. */
final class Lz4Frames {
  /** No zstd frame starts with this byte. */
  private static final byte TAG = 4;

  private static final int HEADER_BYTES = 1 + Integer.BYTES;

  private Lz4Frames() {}

  static boolean isOne(Slice frame) {
    return frame.length() > HEADER_BYTES && frame.array()[frame.offset()] == TAG;
  }

  /** Returns the length of the frame, for which {@code out} must have room. */
  static int compress(Slice plain, byte[] out) {
    ByteBuffer.wrap(out).put(TAG).putInt(plain.length());
    return HEADER_BYTES
        + Library.LZ4
            .fastCompressor()
            .compress(plain.array(), plain.offset(), plain.length(), out, HEADER_BYTES);
  }

  static int plainBytes(Slice frame) {
    return frame.buffer().getInt(frame.offset() + 1);
  }

  /** Returns the length of the plain bytes. */
  static int decompress(Slice frame, byte[] out) {
    return Library.LZ4
        .safeDecompressor()
        .decompress(
            frame.array(), frame.offset() + HEADER_BYTES, frame.length() - HEADER_BYTES, out, 0);
  }

  /** The library is loaded only when a frame needs it. */
  private static final class Library {
    static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();
  }
}
