package dev.turngate.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** What the gateway's own requests have in common. They follow no redirect. */
public final class Outbound {
  public static final Duration MAX_RETRY_AFTER = Duration.ofHours(1);

  static {
    // By default the JDK withholds a proxy's password when it opens a tunnel.
    System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
  }

  private Outbound() {}

  public static HttpClient.Builder client(Duration connectTimeout, @Nullable URI proxy) {
    var builder =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(connectTimeout);
    return proxy == null
        ? builder
        : builder.proxy(
            ProxySelector.of(
                InetSocketAddress.createUnresolved(
                    proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort())));
  }

  public static HttpRequest.Builder request(URI url, @Nullable URI proxy) {
    var request = HttpRequest.newBuilder(url).header("User-Agent", "Turngate");
    return proxy == null || proxy.getUserInfo() == null
        ? request
        : request.header(
            "Proxy-Authorization",
            "Basic " + Base64.getEncoder().encodeToString(proxy.getUserInfo().getBytes(UTF_8)));
  }

  /** Returns the pause that the reply asks for, or zero. */
  public static Duration retryAfter(HttpResponse<?> reply, Clock clock) {
    String header = reply.headers().firstValue("retry-after").orElse("0");
    try {
      Duration delay =
          header.matches("\\d{1,9}")
              ? Duration.ofSeconds(Long.parseLong(header))
              : Duration.between(
                  clock.instant(),
                  ZonedDateTime.parse(header, DateTimeFormatter.RFC_1123_DATE_TIME));
      return delay.compareTo(MAX_RETRY_AFTER) > 0 ? MAX_RETRY_AFTER : delay;
    } catch (DateTimeParseException e) {
      return Duration.ZERO;
    }
  }

  /** Escapes text for a path segment or a query value. */
  public static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /**
   * Call it before the process exits. The JVM waits 300 ms for a client's selector thread, and Java
   * 17 cannot close a client.
   */
  public static void stopClients() {
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("HttpClient-\\d+-SelectorManager"))
        .forEach(Thread::interrupt);
  }
}
