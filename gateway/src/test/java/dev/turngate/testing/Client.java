package dev.turngate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Talks to a gateway over HTTP, as its users do. */
public record Client(URI url, Map<String, String> headers) {
  public static final String PROTO = "application/x-protobuf";
  public static final String JSON = "application/json";
  public static final String SESSIONS = "/v1/agents/sessions";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public Client(URI url) {
    this(url, Map.of());
  }

  public Client with(String header, String value) {
    var more = new HashMap<>(headers);
    more.put(header, value);
    return new Client(url, more);
  }

  public Client withKey(String key) {
    return with("Authorization", "Bearer " + key);
  }

  public HttpResponse<byte[]> call(String method, String path) {
    return call(
        HttpRequest.newBuilder(url.resolve(path))
            .method(method, HttpRequest.BodyPublishers.noBody()));
  }

  public void replay(Path recording) throws IOException {
    for (JsonNode request :
        Seen.JSON.readTree(recording.resolve("case.json").toFile()).get("requests")) {
      byte[] body = Files.readAllBytes(recording.resolve(request.get("file").asText()));
      var reply = post(request.get("path").asText(), request.get("content_type").asText(), body);
      assertThat(reply.statusCode() / 100).as("%s %s", recording, request).isEqualTo(2);
    }
  }

  public static List<Path> recordings() throws IOException {
    try (var folders = Files.list(Path.of("recordings"))) {
      return folders.filter(Files::isDirectory).sorted().toList();
    }
  }

  /** Waits until the assertions hold. */
  public static void eventually(ThrowingRunnable assertions) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(40))
        .pollInterval(Duration.ofMillis(25))
        .pollInSameThread()
        .untilAsserted(assertions);
  }

  public HttpResponse<byte[]> post(String path, String type, byte[] body, String... more) {
    var request = HttpRequest.newBuilder(url.resolve(path)).header("Content-Type", type);
    if (more.length > 0) {
      request.headers(more);
    }
    // The JDK's publisher for arrays would copy a large body for each request.
    return call(
        request.POST(
            body.length == 0
                ? HttpRequest.BodyPublishers.noBody()
                : HttpRequest.BodyPublishers.fromPublisher(
                    HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body)),
                    body.length)));
  }

  /** Posts JSON that is written with single quotes. */
  public HttpResponse<byte[]> postJson(String path, String json) {
    return post(path, JSON, json.replace('\'', '"').getBytes(StandardCharsets.UTF_8));
  }

  public void score(String json) {
    assertThat(postJson("/v1/scores", json).statusCode()).as(json).isEqualTo(200);
  }

  public void send(TestSpan... spans) {
    send(List.of(spans));
  }

  public void send(List<TestSpan> spans) {
    var reply = post("/v1/traces", PROTO, TestSpan.request(spans).toByteArray());
    assertThat(reply.statusCode()).isEqualTo(200);
    assertThat(reply.body()).isEmpty();
  }

  public HttpResponse<byte[]> get(String path) {
    return call(HttpRequest.newBuilder(url.resolve(path)));
  }

  public HttpResponse<byte[]> call(HttpRequest.Builder request) {
    headers.forEach(request::setHeader);
    try {
      return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public JsonNode json(String path) {
    var reply = get(path);
    assertThat(reply.statusCode()).as(path).isEqualTo(200);
    return json(reply);
  }

  public static JsonNode json(HttpResponse<byte[]> reply) {
    try {
      return Seen.JSON.readTree(reply.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every row of a list, oldest first. */
  public List<JsonNode> all(String path) {
    var rows = new ArrayList<JsonNode>();
    JsonNode page;
    String after = "";
    do {
      page = json(path + "?order=asc&limit=100&after=" + escape(after));
      page.get("data").forEach(rows::add);
      after = page.get("last_id").asText();
    } while (page.get("has_more").asBoolean());
    return rows;
  }

  public static String session(String id) {
    return SESSIONS + "/" + escape(id);
  }

  public static String escape(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }

  public List<Seen> spans(String sessionId) {
    return all(session(sessionId) + "/traces").stream()
        .flatMap(trace -> Seen.in(trace.get("otlp")).stream())
        .toList();
  }

  /** One series by its name after {@code turngate_}, with its labels as they are printed. */
  public double metric(String series) {
    String prefix = "turngate_" + series + " ";
    return new String(get("/metrics").body(), StandardCharsets.UTF_8)
        .lines()
        .filter(line -> line.startsWith(prefix))
        .mapToDouble(
            line -> Double.parseDouble(line.substring(prefix.length()).replace("Inf", "Infinity")))
        .findFirst()
        .orElseThrow();
  }

  public void awaitMetric(String series, double value) {
    eventually(() -> assertThat(metric(series)).as(series).isEqualTo(value));
  }

  public void awaitExported(String exporter, long spans) {
    awaitMetric("spans_exported_total{exporter=\"" + exporter + "\"}", (double) spans);
  }

  /** Waits until the store has all that the turn journal has. */
  public void awaitStored() {
    for (String signal : List.of("traces", "logs")) {
      awaitMetric("exporter_lag_bytes{exporter=\"sessions\",signal=\"" + signal + "\"}", 0);
    }
  }

  public JsonNode content(Seen span) {
    return json(
        "%s/turns/%s/spans/%016x/content"
            .formatted(session((String) span.get("session.id")), span.get("turn.id"), span.id()));
  }
}
