package dev.turngate.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import dev.turngate.http.Outbound;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads pages of the hosted API. What it says in an error is not passed on, since it may quote the
 * key.
 */
final class HostedApi {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  /** An answer other than 200. */
  static final class Refused extends IOException {
    final int status;
    final boolean tooLarge;
    final Duration retryAfter;

    Refused(int status, String message, boolean tooLarge, Duration retryAfter) {
      super(message);
      this.status = status;
      this.tooLarge = tooLarge;
      this.retryAfter = retryAfter;
    }

    /** Whether the thing, or the cursor into it, may be gone. */
    boolean isAboutAnId() {
      return !tooLarge && (status == 404 || status == 400);
    }
  }

  private final FollowSettings settings;
  private final Clock clock;
  private final MeterRegistry meters;
  private final HttpClient client;
  private volatile @Nullable Future<?> underWay;
  private volatile boolean stopped;

  HostedApi(FollowSettings settings, Clock clock, MeterRegistry meters) {
    this.settings = settings;
    this.clock = clock;
    this.meters = meters;
    client = Outbound.client(Duration.ofSeconds(10), settings.proxy()).build();
  }

  /** The latest first. {@code agentId} is empty for all. */
  JsonNode sessions(String agentId, @Nullable String after)
      throws IOException, InterruptedException {
    return page(
        "?order=desc" + (agentId.isEmpty() ? "" : "&agent_id=" + Outbound.escape(agentId)), after);
  }

  /** {@code list} is turns or traces. The earliest first. */
  JsonNode of(String sessionId, String list, @Nullable String after)
      throws IOException, InterruptedException {
    return page("/" + Outbound.escape(sessionId) + "/" + list + "?order=asc", after);
  }

  /** The cursor for the page after this one, if there is one. */
  static @Nullable String next(JsonNode page) {
    JsonNode data = page.path("data");
    return page.path("has_more").asBoolean()
        ? page.path("last_id").asText(data.path(data.size() - 1).path("id").textValue())
        : null;
  }

  private JsonNode page(String path, @Nullable String after)
      throws IOException, InterruptedException {
    var url =
        URI.create(
            settings.baseUrl()
                + "/agents/sessions"
                + path
                + "&limit=100"
                + (after == null ? "" : "&after=" + Outbound.escape(after)));
    HttpResponse<byte[]> reply = send(url);
    int status = reply.statusCode();
    meters.counter("turngate.openai.requests", "status", Integer.toString(status)).increment();
    if (status != 200) {
      boolean tooLarge = new String(reply.body(), UTF_8).contains("trace_too_large");
      throw new Refused(
          status,
          explain(status, path.contains("/traces?")),
          tooLarge,
          Outbound.retryAfter(reply, clock));
    }
    try {
      JsonNode page = Trees.JSON.readTree(reply.body());
      if (page.path("data").isArray() && (after == null || !after.equals(next(page)))) {
        return page;
      }
    } catch (JsonProcessingException e) {
      throw new IOException("its answer is not JSON; check base_url", e);
    }
    throw new IOException("its answer is not a page of a list; check base_url");
  }

  private HttpResponse<byte[]> send(URI url) throws IOException, InterruptedException {
    var request =
        Outbound.request(url, settings.proxy())
            .header("Authorization", "Bearer " + settings.apiKey())
            .header("OpenAI-Beta", "agents=v1");
    var reply = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    underWay = reply;
    try {
      return reply.get(stopped ? 0 : TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException | CancellationException e) {
      reply.cancel(true);
      meters.counter("turngate.openai.requests", "status", "none").increment();
      throw new IOException(
          "no answer from " + url.getHost() + ": " + Objects.requireNonNullElse(e.getCause(), e),
          e);
    }
  }

  private static String explain(int status, boolean traces) {
    String needs =
        traces
            ? "reading traces needs the permission api.traces.read or api.agents.read, and trace export enabled for the organisation"
            : "listing sessions and turns needs the permission api.agents.read";
    return "HTTP "
        + status
        + (status == 401
            ? ": the key is wrong, or lacks a permission; " + needs
            : status == 403 ? ": " + needs : "");
  }

  /** Ends the request that is under way, and refuses further ones. Any thread may call this. */
  void stop() {
    stopped = true;
    Optional.ofNullable(underWay).ifPresent(request -> request.cancel(true));
  }

  boolean isStopped() {
    return stopped;
  }
}
