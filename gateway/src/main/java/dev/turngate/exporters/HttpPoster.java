package dev.turngate.exporters;

import com.google.common.base.Throwables;
import dev.turngate.export.ExportRefusedException;
import dev.turngate.export.ExportRefusedException.Kind;
import dev.turngate.export.RetryLaterException;
import dev.turngate.http.Outbound;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Slice;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;

/** Posts one request and says what the answer means. It follows no redirect. */
final class HttpPoster implements AutoCloseable {

  private final ClientSettings settings;
  private final Clock clock;
  private final HttpClient client;
  final ProviderMessages messages;

  /**
   * The JDK looks a host up on the calling thread, where no timeout applies, so requests run on
   * threads of their own.
   */
  private final ExecutorService requests =
      Executors.newCachedThreadPool(new DefaultThreadFactory("http-request", true));

  /** {@code urls} are those that it will post to. Their secrets are kept out of its errors. */
  HttpPoster(ClientSettings settings, Collection<URI> urls, List<String> moreSecrets, Clock clock)
      throws IOException {
    this.settings = settings;
    this.clock = clock;
    // The client's steps are short, and cost less than handing each to another thread.
    var builder = Outbound.client(settings.timeout(), settings.proxy()).executor(Runnable::run);
    if (settings.caFile() != null) {
      builder.sslContext(Trust.only(settings.caFile()));
    }
    client = builder.build();
    messages =
        new ProviderMessages(
            Stream.concat(settings.headers().values().stream(), moreSecrets.stream()).toList(),
            Stream.concat(urls.stream(), Stream.ofNullable(settings.proxy())).toList());
  }

  /** Posts to an API that takes no compression. */
  void postJson(URI url, Slice body) throws IOException, InterruptedException {
    post(url, body, Encoding.JSON, Compression.NONE, body.length());
  }

  /**
   * Returns the reply if it is a success, and throws what it means otherwise. {@code plainBytes} is
   * the size of the body before compression.
   */
  HttpResponse<Slice> post(
      URI url, Slice body, Encoding encoding, Compression compression, long plainBytes)
      throws IOException, InterruptedException {
    HttpResponse<Slice> response = exchange(request(url, body, encoding, compression));
    int status = response.statusCode();
    if (status / 100 == 2) {
      return response;
    }
    String words = messages.ofError(response.body());
    String message = "HTTP " + status + (words.isEmpty() ? "" : ": " + words);
    Duration pause = Outbound.retryAfter(response, clock);
    if (status == 429 || pause.compareTo(Duration.ZERO) > 0) {
      throw new RetryLaterException(message, pause);
    }
    throw new ExportRefusedException(
        switch (status) {
          case 413 -> Otlp.tooLarge(plainBytes);
          case 400, 422 -> Kind.INVALID;
          case 502, 503, 504 -> Kind.UNAVAILABLE;
          default -> Kind.FAILED;
        },
        message);
  }

  private HttpRequest request(URI url, Slice body, Encoding encoding, Compression compression) {
    var request =
        Outbound.request(url, settings.proxy())
            .timeout(settings.timeout())
            .POST(RequestBodies.of(body));
    settings.headers().forEach(request::setHeader);
    request.setHeader("Content-Type", encoding.contentType());
    if (compression != Compression.NONE) {
      request.setHeader("Content-Encoding", compression.contentEncoding());
    }
    return request.build();
  }

  /** One deadline covers the lookup, the connection and the whole reply. */
  private HttpResponse<Slice> exchange(HttpRequest request)
      throws IOException, InterruptedException {
    Future<HttpResponse<Slice>> response =
        requests.submit(() -> client.send(request, head -> new ShortReply()));
    try {
      return response.get(settings.timeout().toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException | ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      if (cause instanceof TimeoutException || cause instanceof HttpTimeoutException) {
        throw new ExportRefusedException(Kind.UNAVAILABLE, "no answer within the timeout");
      }
      String message =
          messages.clean(
              request.uri().getHost()
                  + ": "
                  + (cause.getMessage() == null ? Throwables.getRootCause(cause) : cause));
      throw cause instanceof ConnectException || cause instanceof SSLHandshakeException
          ? new RetryLaterException(message, Duration.ZERO)
          : new ExportRefusedException(Kind.UNAVAILABLE, message);
    } finally {
      response.cancel(true); // The interrupt makes the client hang up.
    }
  }

  @Override
  public void close() {
    requests.shutdownNow();
  }
}
