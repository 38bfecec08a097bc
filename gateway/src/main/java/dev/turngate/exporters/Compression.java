package dev.turngate.exporters;

import com.fulcrumgenomics.jlibdeflate.LibdeflateCompressor;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** How a request's body is compressed. */
public enum Compression {
  GZIP,
  ZSTD,
  NONE;

  /** libdeflate takes half the time of the JDK's zlib, but it cannot write a stream. */
  private static final class Libdeflate {
    private final LibdeflateCompressor compressor = new LibdeflateCompressor(1);
    private byte[] room = new byte[0];

    Slice gzip(Slice body) {
      int most = compressor.gzipCompressBound(body.length());
      byte[] out = most <= room.length ? room : new byte[most];
      room = most <= Otlp.MAX_REQUEST_BYTES ? out : room;
      return Slice.of(
          Arrays.copyOf(
              out,
              compressor.gzipCompress(
                  body.array(), body.offset(), body.length(), out, 0, out.length)));
    }
  }

  private static final ThreadLocal<Libdeflate> DEFLATE = ThreadLocal.withInitial(Libdeflate::new);

  String contentEncoding() {
    return this == GZIP ? "gzip" : "zstd";
  }

  Slice apply(Slice body) {
    return switch (this) {
      case GZIP -> DEFLATE.get().gzip(body);
      case ZSTD -> Compressed.of(body).frame();
      case NONE -> body;
    };
  }

  static OutputStream gzip(OutputStream out) throws IOException {
    return new FastGzip(out);
  }

  /** At its default level, gzip costs more CPU than all the rest of the gateway. */
  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream out) throws IOException {
      super(out, 64 << 10);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
