package dev.turngate.export;

import dev.turngate.http.Outbound;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Text;
import io.opentelemetry.proto.collector.trace.v1.ExportTracePartialSuccess;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Posts one request and says what the answer means. It follows no redirect. */
final class OtlpHttpClient {
  private static final int MAX_MESSAGE_CHARS = 300;
  private static final int MIN_SECRET_CHARS = 4;

  /** An answer that sending the same request again would not change. */
  sealed interface Answer {
    record Accepted(long rejected, String message) implements Answer {}

    /** The request's size or something in it is at fault. */
    record Refused(int status) implements Answer {}
  }

  private final OtlpHttpExporter.Settings settings;
  private final Clock clock;
  private final HttpClient client;

  OtlpHttpClient(OtlpHttpExporter.Settings settings, Clock clock) throws IOException {
    this.settings = settings;
    this.clock = clock;
    // Its steps are short, and cost less than handing each to another thread.
    var builder = Outbound.client(settings.timeout(), settings.proxy()).executor(Runnable::run);
    if (settings.caFile() != null) {
      builder.sslContext(Trust.only(settings.caFile()));
    }
    client = builder.build();
  }

  /** Throws for whatever time or an operator may mend, a wrong key or path included. */
  Answer post(Signal signal, Slice body) throws IOException, InterruptedException {
    HttpResponse<Slice> response = exchange(request(signal, body));
    int status = response.statusCode();
    if (status / 100 == 2) {
      String type = response.headers().firstValue("content-type").orElse("");
      return accepted(signal, response.body(), Encoding.ofContentType(type));
    }
    if (status == 400 || status == 413 || status == 422) {
      return new Answer.Refused(status);
    }
    // The body is not logged: some servers repeat the key that they refuse.
    throw new Courier.RetryAfter("HTTP " + status, Outbound.retryAfter(response, clock));
  }

  private HttpRequest request(Signal signal, Slice body) {
    var request =
        Outbound.request(Objects.requireNonNull(settings.urls().get(signal)), settings.proxy())
            .timeout(settings.timeout())
            .POST(new SlicedBody(body));
    settings.headers().forEach(request::setHeader);
    request.setHeader("Content-Type", settings.encoding().contentType());
    if (settings.compression() != Compression.NONE) {
      request.setHeader("Content-Encoding", settings.compression().contentEncoding());
    }
    return request.build();
  }

  /** A request's own timeout ends with the headers, so the reply gets what is left of it. */
  private HttpResponse<Slice> exchange(HttpRequest request)
      throws IOException, InterruptedException {
    long deadline = System.nanoTime() + settings.timeout().toNanos();
    try {
      return client.send(request, head -> new ShortReply(deadline));
    } catch (IOException | IllegalArgumentException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new Courier.RetryAfter(
          e instanceof HttpTimeoutException || cause instanceof TimeoutException
              ? "no answer within the timeout"
              : withoutSecrets(request.uri().getHost() + ": " + cause),
          Duration.ZERO);
    }
  }

  /** A destination may quote what it was sent. */
  private String withoutSecrets(String text) {
    Stream<String> queries =
        settings.urls().values().stream().map(URI::getQuery).filter(Objects::nonNull);
    return Stream.concat(settings.headers().values().stream(), queries)
        .flatMap(value -> Stream.of(value.split("[ &=]+")))
        .filter(word -> word.length() >= MIN_SECRET_CHARS)
        .reduce(text, (clean, secret) -> clean.replace(secret, "…"));
  }

  private Answer accepted(Signal signal, Slice reply, @Nullable Encoding encoding) {
    try {
      Slice message = encoding == null ? Slice.EMPTY : encoding.decode(reply, signal.reply());
      int field = ExportTraceServiceResponse.PARTIAL_SUCCESS_FIELD_NUMBER;
      int text = ExportTracePartialSuccess.ERROR_MESSAGE_FIELD_NUMBER;
      var partial = new Fields(new Fields(message, field).bytes(field), text);
      return new Answer.Accepted(
          partial.number(ExportTracePartialSuccess.REJECTED_SPANS_FIELD_NUMBER),
          Text.head(withoutSecrets(partial.text(text)), MAX_MESSAGE_CHARS));
    } catch (MalformedException e) {
      return new Answer.Accepted(0, ""); // Providers answer success with all sorts of bodies.
    }
  }
}
