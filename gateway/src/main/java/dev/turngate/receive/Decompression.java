package dev.turngate.receive;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.turngate.http.Body;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.otlp.Slice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/** Undoes a request's {@code Content-Encoding}, within the limit on bodies. */
public final class Decompression {
  private static final int BUFFER_BYTES = 32 << 10;

  private Decompression() {}

  public static Slice plainBody(Request request) {
    Body body = request.body();
    String coding = request.header("content-encoding").strip().toLowerCase(Locale.ROOT);
    if (body.length() > 0 && !coding.matches("|identity|none")) {
      try (var in = open(coding, new ByteArrayInputStream(body.array(), 0, body.length()))) {
        body = Body.read(in, -1, request.lease());
      } catch (IOException e) {
        throw new Refusal(
            Refusal.Reason.MALFORMED, "the body is not valid " + coding + ": " + e.getMessage());
      }
      request.body().discard();
    }
    return new Slice(body.array(), 0, body.length());
  }

  private static InputStream open(String coding, InputStream in) throws IOException {
    return switch (coding) {
      case "gzip" -> new GZIPInputStream(in, BUFFER_BYTES);
      case "zstd" -> new ZstdInputStreamNoFinalizer(in);
      case "deflate" -> new InflaterInputStream(in);
      default ->
          throw new Refusal(
              Refusal.Reason.MALFORMED, "Content-Encoding must be gzip, zstd, deflate or absent");
    };
  }
}
