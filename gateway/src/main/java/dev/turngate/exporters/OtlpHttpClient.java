package dev.turngate.exporters;

import com.google.common.base.Throwables;
import dev.turngate.export.ExportRefusedException;
import dev.turngate.export.ExportRefusedException.Kind;
import dev.turngate.export.Exporter;
import dev.turngate.export.RetryLaterException;
import dev.turngate.http.Outbound;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.opentelemetry.proto.collector.trace.v1.ExportTracePartialSuccess;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Posts one request and says what the answer means. It follows no redirect. */
final class OtlpHttpClient implements AutoCloseable {
  /** A destination that calls a smaller request too large has something else wrong. */
  private static final int MIN_PLAUSIBLE_LIMIT_BYTES = 16 << 10;

  private final OtlpHttpSettings settings;
  private final Clock clock;
  private final HttpClient client;
  private final ProviderMessages messages;

  /**
   * The JDK looks a host up on the calling thread, where no timeout applies, so requests run on
   * threads of their own.
   */
  private final ExecutorService requests =
      Executors.newCachedThreadPool(new DefaultThreadFactory("otlp-request", true));

  OtlpHttpClient(OtlpHttpSettings settings, Clock clock) throws IOException {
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
            settings.headers().values(),
            Stream.concat(settings.urls().values().stream(), Stream.ofNullable(settings.proxy()))
                .toList());
  }

  /** {@code plainBytes} is the size of the body before compression. */
  Exporter.Receipt post(Signal signal, Slice body, long plainBytes)
      throws IOException, InterruptedException {
    HttpResponse<Slice> response =
        accepted(
            request(
                Objects.requireNonNull(settings.urls().get(signal)),
                body,
                settings.encoding(),
                settings.compression()),
            plainBytes);
    return receipt(
        signal,
        response.body(),
        Encoding.ofContentType(response.headers().firstValue("content-type").orElse("")));
  }

  /** Posts to one of the provider's own APIs, which take no compression. */
  void postJson(URI url, Slice body) throws IOException, InterruptedException {
    accepted(request(url, body, Encoding.JSON, Compression.NONE), body.length());
  }

  /** Returns the reply if it is a success, and throws what it means otherwise. */
  private HttpResponse<Slice> accepted(HttpRequest request, long plainBytes)
      throws IOException, InterruptedException {
    HttpResponse<Slice> response = exchange(request);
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
          case 413 -> plainBytes < MIN_PLAUSIBLE_LIMIT_BYTES ? Kind.INVALID : Kind.TOO_LARGE;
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
            .POST(
                HttpRequest.BodyPublishers.ofByteArray(body.array(), body.offset(), body.length()));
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

  private Exporter.Receipt receipt(Signal signal, Slice reply, @Nullable Encoding encoding) {
    try {
      Slice message = encoding == null ? Slice.EMPTY : encoding.decode(reply, signal.reply());
      int field = ExportTraceServiceResponse.PARTIAL_SUCCESS_FIELD_NUMBER;
      int text = ExportTracePartialSuccess.ERROR_MESSAGE_FIELD_NUMBER;
      var partial = new Fields(new Fields(message, field).bytes(field), text);
      return new Exporter.Receipt(
          0,
          Math.max(0, partial.number(ExportTracePartialSuccess.REJECTED_SPANS_FIELD_NUMBER)),
          messages.clean(partial.text(text)));
    } catch (MalformedException e) {
      return Exporter.Receipt.ALL_KEPT; // Providers answer success with all sorts of bodies.
    }
  }

  @Override
  public void close() {
    requests.shutdownNow();
  }
}
