package dev.turngate.exporters;

import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** How a request's body is compressed. */
public enum Compression {
  GZIP,
  ZSTD,
  NONE;

  String contentEncoding() {
    return this == GZIP ? "gzip" : "zstd";
  }

  Slice apply(Slice body) {
    return switch (this) {
      case GZIP -> Gzip.compress(body);
      case ZSTD -> Compressed.of(body).zstd();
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
