package dev.turngate.exporters;

import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SliceStream;
import dev.turngate.turn.Compressed;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** How a request's body is compressed. */
public enum Compression {
  GZIP,
  ZSTD,

  /** The turn journal's own frames, one after another, for a receiver that reads them all. */
  ZSTD_FRAMES,
  NONE;

  String contentEncoding() {
    return this == GZIP ? "gzip" : "zstd";
  }

  Slice apply(Slice body) {
    return switch (this) {
      case GZIP -> gzip(body);
      case ZSTD, ZSTD_FRAMES -> Compressed.of(body).frame();
      case NONE -> body;
    };
  }

  private static Slice gzip(Slice body) {
    var bytes = new SliceStream(body.length() / 4);
    try (var out = gzip(bytes)) {
      out.write(body.array(), body.offset(), body.length());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.slice();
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
