package dev.turngate.turn;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.turngate.otlp.Borrowed;
import dev.turngate.otlp.Slice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Bytes in one frame of zstd, or of {@linkplain Lz4Frames LZ4} if only the journal will keep them.
 * Spans are compressed once, and the journal and the store keep the same bytes.
 */
public final class Compressed {
  /**
   * Setting up a context costs more than compressing a small turn, and so does clearing its room.
   */
  private static final class Compressor {
    final ZstdCompressCtx context = new ZstdCompressCtx().setLevel(1);
    final byte[] room = new byte[256 << 10];
  }

  /** Within so many bytes, a large request's spans are matched against each other. */
  private static final int LARGE_WINDOW_LOG = 22;

  private static final int LARGE_HASH_LOG = 17;

  /** LZ4 looks back 64 KiB, so it would miss what a larger request's prompts repeat. */
  private static final int MAX_QUICK_BYTES = 128 << 10;

  private static final ThreadLocal<Compressor> COMPRESSOR =
      ThreadLocal.withInitial(Compressor::new);
  private static final ThreadLocal<ZstdDecompressCtx> DECOMPRESSOR =
      ThreadLocal.withInitial(ZstdDecompressCtx::new);

  private static final ThreadLocal<byte[]> PLAIN_ROOM =
      ThreadLocal.withInitial(() -> new byte[128 << 10]);

  public static final Compressed EMPTY = of(Slice.EMPTY);

  /** At least one of the two is set. */
  private @Nullable Slice frame;

  private final @Nullable Slice plain;

  public Compressed(Slice frame) {
    this(frame, RawFrames.unwrap(frame));
  }

  private Compressed(@Nullable Slice frame, @Nullable Slice plain) {
    this.frame = frame;
    this.plain = plain;
  }

  /** Keeps the bytes, and compresses them only if someone asks for the frame. */
  public static Compressed lazily(Slice plain) {
    return new Compressed(null, plain);
  }

  /**
   * For a small request this takes half the time of {@link #of} to write and to read, and a third
   * more bytes.
   */
  public static Compressed quickly(Slice plain) {
    if (plain.length() > MAX_QUICK_BYTES) {
      return of(plain);
    }
    byte[] out = COMPRESSOR.get().room;
    return new Compressed(Slice.of(Arrays.copyOf(out, Lz4Frames.compress(plain, out))));
  }

  /** A frame that only wraps the bytes, for those that are not worth the time. */
  static Compressed wrapping(Slice plain) {
    return plain.length() > RawFrames.MAX_BYTES ? of(plain) : new Compressed(RawFrames.wrap(plain));
  }

  public static Compressed of(Slice plain) {
    Compressor compressor = COMPRESSOR.get();
    int most = (int) Zstd.compressBound(plain.length());
    byte[] out = most <= compressor.room.length ? compressor.room : new byte[most];
    // The defaults of a fast level cannot see as far back as the previous call's prompt.
    boolean isLarge = most > compressor.room.length;
    int length =
        compressor
            .context
            .setWindowLog(isLarge ? LARGE_WINDOW_LOG : 0)
            .setHashLog(isLarge ? LARGE_HASH_LOG : 0)
            .compressByteArray(out, 0, out.length, plain.array(), plain.offset(), plain.length());
    return new Compressed(Slice.of(Arrays.copyOf(out, length)));
  }

  /** Returns the bytes as a zstd frame. */
  public Slice zstd() {
    return Lz4Frames.isOne(frame()) ? of(plain()).frame() : frame();
  }

  Slice frame() {
    if (frame == null) {
      frame = of(plain()).frame();
    }
    return frame;
  }

  public int plainBytes() {
    return plain != null
        ? plain.length()
        : Lz4Frames.isOne(frame())
            ? Lz4Frames.plainBytes(frame())
            : (int) Zstd.getFrameContentSize(frame().array(), frame().offset(), frame().length());
  }

  /** Writes the plain bytes a little at a time, since the heap may have no room for them all. */
  public void writeTo(OutputStream out) throws IOException {
    Slice zstd = zstd();
    try (var in =
        new ZstdInputStreamNoFinalizer(
            new ByteArrayInputStream(zstd.array(), zstd.offset(), zstd.length()))) {
      in.transferTo(out);
    }
  }

  public Slice plain() {
    return plain != null ? plain : decompress(new byte[plainBytes()]);
  }

  /** This does the same into memory that the thread's next call uses again. */
  public Borrowed<Slice> borrowPlain() {
    byte[] room = PLAIN_ROOM.get();
    return new Borrowed<>(plain != null || plainBytes() > room.length ? plain() : decompress(room));
  }

  private Slice decompress(byte[] out) {
    int length =
        Lz4Frames.isOne(frame())
            ? Lz4Frames.decompress(frame(), out)
            : DECOMPRESSOR
                .get()
                .decompressByteArray(
                    out, 0, out.length, frame().array(), frame().offset(), frame().length());
    return new Slice(out, 0, length);
  }
}
