package dev.turngate.turn;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.turngate.otlp.Slice;
import java.util.Arrays;

/** One zstd frame. Spans are compressed once, and the journal and the store keep the same bytes. */
public record Compressed(Slice frame) {
  // Setting up a context costs more than compressing a small turn.
  private static final ThreadLocal<ZstdCompressCtx> COMPRESSOR =
      ThreadLocal.withInitial(() -> new ZstdCompressCtx().setLevel(1));
  private static final ThreadLocal<ZstdDecompressCtx> DECOMPRESSOR =
      ThreadLocal.withInitial(ZstdDecompressCtx::new);

  public static final Compressed EMPTY = of(Slice.EMPTY);

  public static Compressed of(Slice plain) {
    byte[] out = new byte[(int) Zstd.compressBound(plain.length())];
    int length =
        COMPRESSOR
            .get()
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
