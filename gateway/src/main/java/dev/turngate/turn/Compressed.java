package dev.turngate.turn;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.turngate.otlp.Slice;
import java.util.Arrays;

/** One zstd frame. Spans are compressed once, and the journal and the store keep the same bytes. */
public record Compressed(Slice frame) {
  /**
   * Setting up a context costs more than compressing a small turn, and so does clearing its room.
   */
  private static final class Compressor {
    final ZstdCompressCtx context = new ZstdCompressCtx();
    final byte[] room = new byte[256 << 10];
  }

  private static final ThreadLocal<Compressor> COMPRESSOR =
      ThreadLocal.withInitial(Compressor::new);
  private static final ThreadLocal<ZstdDecompressCtx> DECOMPRESSOR =
      ThreadLocal.withInitial(ZstdDecompressCtx::new);

  public static final Compressed EMPTY = of(Slice.EMPTY);

  public static Compressed of(Slice plain) {
    return of(plain, 1);
  }

  /** A frame that only wraps the bytes, for those that are not worth the time. */
  static Compressed wrapping(Slice plain) {
    return of(plain, Zstd.minCompressionLevel());
  }

  private static Compressed of(Slice plain, int level) {
    Compressor compressor = COMPRESSOR.get();
    int most = (int) Zstd.compressBound(plain.length());
    byte[] out = most <= compressor.room.length ? compressor.room : new byte[most];
    int length =
        compressor
            .context
            .setLevel(level)
            .compressByteArray(out, 0, out.length, plain.array(), plain.offset(), plain.length());
    return new Compressed(Slice.of(Arrays.copyOf(out, length)));
  }

  public int plainBytes() {
    return (int) Zstd.getFrameContentSize(frame.array(), frame.offset(), frame.length());
  }

  public Slice plain() {
    byte[] out = new byte[plainBytes()];
    DECOMPRESSOR
        .get()
        .decompressByteArray(out, 0, out.length, frame.array(), frame.offset(), frame.length());
    return Slice.of(out);
  }
}
