package dev.turngate.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** Plain blocking calls, which cost the load generator little. */
public final class Http {
  public static final int TIMEOUT_MILLIS = 30_000;

  private Http() {}

  /** Throws unless the answer is 200. */
  public static String get(URI url) throws IOException {
    try (var in = url.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** The sum of a gateway's series that start so, after {@code turngate_}. */
  public static long metric(URI gateway, String series) throws IOException {
    return (long)
        get(gateway.resolve("/metrics"))
            .lines()
            .filter(line -> line.startsWith("turngate_" + series))
            .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
            .sum();
  }

  public static int post(URI url, Encoding encoding, String key, Slice request) throws IOException {
    var connection = (HttpURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    connection.setDoOutput(true);
    connection.setFixedLengthStreamingMode(request.length());
    connection.setRequestProperty("Content-Type", encoding.contentType());
    if (!key.isEmpty()) {
      connection.setRequestProperty("Authorization", "Bearer " + key);
    }
    connection.setInstanceFollowRedirects(false);
    try (var out = connection.getOutputStream()) {
      out.write(request.array(), request.offset(), request.length());
    }
    int status = connection.getResponseCode();
    InputStream reply = status < 400 ? connection.getInputStream() : connection.getErrorStream();
    if (reply != null) {
      reply.close();
    }
    return status;
  }
}
