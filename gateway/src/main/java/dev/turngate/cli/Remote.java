package dev.turngate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Suppliers;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.content.Trees;
import dev.turngate.http.Outbound;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The options that name a running gateway, and calls to it. */
final class Remote {
  static final String SESSIONS = "/v1/agents/sessions";
  private static final Set<Integer> BUSY = Set.of(429, 502, 503, 504);
  private static final int MAX_TRIES = 60;
  private static final int CALLS_AT_ONCE = 3;
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  @Option(
      names = "--url",
      defaultValue = "${env:TURNGATE_URL:-http://127.0.0.1:4318}",
      description = "The gateway; or TURNGATE_URL. By default ${DEFAULT-VALUE}.")
  String url = "";

  @Option(
      names = "--key",
      defaultValue = "${env:TURNGATE_KEY:-}",
      description = "Its key; or TURNGATE_KEY, which other users of the machine cannot see.")
  String key = "";

  @Option(
      names = "--project",
      defaultValue = "${env:TURNGATE_PROJECT:-}",
      description = "For a key with several; or TURNGATE_PROJECT.")
  String project = "";

  Map<String, String> headers = Map.of("OpenAI-Beta", "agents=v1");
  private final Supplier<HttpClient> http =
      Suppliers.memoize(
          () -> Outbound.client(CONNECT_TIMEOUT, null).executor(Runnable::run).build());

  /** Takes the rows of a list. */
  interface Rows {
    void take(JsonNode row) throws IOException, InterruptedException;
  }

  /** The gateway answered with an error. */
  static final class Refused extends IOException {
    final int status;
    final String words;

    final Duration retryAfter;

    Refused(int status, String message, Duration retryAfter) {
      super("the server answered " + status + ": " + message);

      this.retryAfter = retryAfter;
      this.status = status;
      words = message;
    }
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return call("GET", path);
  }

  /** Gets the paths a few at a time, and hands the replies on in order. */
  void getEach(List<String> paths, Rows replies) throws IOException, InterruptedException {
    ExecutorService callers = Executors.newFixedThreadPool(CALLS_AT_ONCE);
    var pending = new ArrayDeque<Future<JsonNode>>();
    try {
      for (Iterator<String> rest = paths.iterator(); rest.hasNext() || !pending.isEmpty(); ) {
        if (rest.hasNext() && pending.size() < CALLS_AT_ONCE) {
          String path = rest.next();
          pending.add(callers.submit(() -> get(path)));
        } else {
          replies.take(pending.remove().get());
        }
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    } finally {
      callers.shutdownNow();
    }
  }

  static String session(String id) {
    return SESSIONS + "/" + Outbound.escape(id);
  }

  /** Follows the pages of a list, the earliest first. The path ends in ? or &amp;. */
  void forEach(String path, Rows rows) throws IOException, InterruptedException {
    for (String after = ""; ; ) {
      JsonNode page = get(path + "order=asc&limit=100" + after);
      for (JsonNode row : page.path("data")) {
        rows.take(row);
      }
      if (!page.path("has_more").asBoolean()) {
        return;
      }
      after = "&after=" + Outbound.escape(page.path("last_id").asText());
    }
  }

  /**
   * Sends an export request, and waits out a server that is busy. Returns how many items it
   * dropped.
   */
  long export(Signal signal, Slice items) throws IOException, InterruptedException {
    for (int tries = 1; ; tries++) {
      var post =
          request(signal.path())
              .header("Content-Type", Encoding.PROTO.contentType())
              .POST(
                  HttpRequest.BodyPublishers.ofByteArray(
                      items.array(), items.offset(), items.length()));
      try (InputStream reply = open(post)) {
        return ExportTraceServiceResponse.parseFrom(reply).getPartialSuccess().getRejectedSpans();
      } catch (InvalidProtocolBufferException e) {
        return 0; // Providers answer success with all sorts of bodies.
      } catch (Refused e) {
        if (!BUSY.contains(e.status) || tries == MAX_TRIES) {
          throw new IOException(
              "sending "
                  + (signal == Signal.TRACES ? "spans" : signal.label())
                  + " failed: "
                  + e.getMessage(),
              e);
        }
        Thread.sleep(Math.max(1000, e.retryAfter.toMillis()));
      }
    }
  }

  JsonNode call(String method, String path) throws IOException, InterruptedException {
    try (InputStream in = open(request(path).method(method, HttpRequest.BodyPublishers.noBody()))) {
      return Trees.JSON.readTree(in);
    }
  }

  JsonNode post(String path, JsonNode body) throws IOException, InterruptedException {
    try (InputStream in =
        open(
            request(path)
                .header("Content-Type", Encoding.JSON.contentType())
                .POST(HttpRequest.BodyPublishers.ofString(body.toString())))) {
      return Trees.JSON.readTree(in);
    }
  }

  HttpRequest.Builder request(String path) throws IOException {
    try {
      var request =
          HttpRequest.newBuilder(
              URI.create(
                  (url.contains("://") ? url : "http://" + url)
                          .replaceFirst("(/v1(/traces)?)?/*$", "")
                      + path));
      headers.forEach(request::header);
      if (!key.isBlank()) {
        request.header("Authorization", "Bearer " + key.strip());
      }
      return project.isEmpty() ? request : request.header("OpenAI-Project", project);
    } catch (IllegalArgumentException e) {
      throw new IOException("--url, --key or --project cannot be sent in HTTP", e);
    }
  }

  /** The body of a successful reply. */
  InputStream open(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<InputStream> reply;
    try {
      reply = http.get().send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    } catch (ConnectException e) {
      throw new IOException("no gateway answers at " + url + "; start one, or give --url", e);
    }
    if (reply.statusCode() / 100 != 2) {
      try (InputStream in = reply.body()) {
        String text =
            new String(in.readNBytes(2000), UTF_8)
                .replaceFirst("(?s)^\\x08.\\x12\\uFFFD?.", "")
                .strip(); // Past the head of a protobuf status.
        throw new Refused(
            reply.statusCode(),
            Trees.parsed(TextNode.valueOf(text)).findPath("message").asText(text),
            Outbound.retryAfter(reply, Clock.systemUTC()));
      }
    }
    return reply.body();
  }
}
