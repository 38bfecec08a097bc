package dev.turngate.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.otlp.Slice;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** A reply: either bytes at hand, or a stream written as fast as the client reads. */
public final class Response {
  /** Runs on the thread that completed the response, and blocks it. */
  public interface Stream {
    void writeTo(OutputStream out) throws Exception;
  }

  final int status;
  final HttpHeaders headers = new DefaultHttpHeaders();
  final byte[] bytes;
  final @Nullable Stream stream;

  private Response(int status, String contentType, byte[] bytes, @Nullable Stream stream) {
    this.status = status;
    this.bytes = bytes;
    this.stream = stream;
    headers.set(HttpHeaderNames.CONTENT_TYPE, contentType);
    headers.set("x-content-type-options", "nosniff");
    headers.set("cross-origin-resource-policy", "same-origin");
    if (status == 401) {
      headers.set(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer");
    }
  }

  public static Response of(int status, String contentType, byte[] bytes) {
    return new Response(status, contentType, bytes, null);
  }

  public static Response text(int status, String line) {
    return of(status, "text/plain; charset=utf-8", (line + "\n").getBytes(UTF_8));
  }

  public static Response streaming(String contentType, Stream stream) {
    return new Response(200, contentType, new byte[0], stream);
  }

  /** Returns the body, which is empty if it is streamed. */
  public Slice body() {
    return Slice.of(bytes);
  }

  public Response with(String header, String value) {
    headers.set(header, value);
    return this;
  }
}
