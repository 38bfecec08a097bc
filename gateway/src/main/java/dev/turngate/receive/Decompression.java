package dev.turngate.receive;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.turngate.http.Body;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.otlp.Borrowed;
import dev.turngate.otlp.Slice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/** Undoes a request's {@code Content-Encoding}, within the limit on bodies. */
public final class Decompression {
  private static final int BUFFER_BYTES = 32 << 10;

  private static final Set<String> PLAIN = Set.of("", "identity", "none");

  private Decompression() {}

  /** The returned bytes are valid until the request is answered. */
  public static Borrowed<Slice> plainBody(Request request) {
    Slice sent = request.body().bytes().view();
    String coding = request.header("content-encoding").strip().toLowerCase(Locale.ROOT);
    if (sent.length() == 0 || PLAIN.contains(coding)) {
      return request.body().bytes();
    }
    try (var in = open(coding, new ByteArrayInputStream(sent.array(), 0, sent.length()))) {
      return Body.read(in, -1, request.lease()).bytes();
    } catch (IOException e) {
      throw new Refusal(
          Refusal.Reason.MALFORMED, "the body is not valid " + coding + ": " + e.getMessage());
    } finally {
      request.body().discard();
    }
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
