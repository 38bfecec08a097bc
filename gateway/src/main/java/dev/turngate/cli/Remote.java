package dev.turngate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Trees;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a running gateway, and calls to it. */
final class Remote {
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

  private @Nullable HttpClient http;

  /** The gateway answered with an error. */
  static final class Refused extends IOException {
    final int status;

    Refused(int status, String message) {
      super("the gateway answered " + status + ": " + message);
      this.status = status;
    }
  }

  static String escape(String id) {
    return URLEncoder.encode(id, UTF_8).replace("+", "%20");
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return call("GET", path);
  }

  JsonNode call(String method, String path) throws IOException, InterruptedException {
    try (InputStream in = open(request(path).method(method, HttpRequest.BodyPublishers.noBody()))) {
      return Trees.JSON.readTree(in);
    }
  }

  HttpRequest.Builder request(String path) throws IOException {
    try {
      var request =
          HttpRequest.newBuilder(
              URI.create(
                  (url.contains("://") ? url : "http://" + url).replaceFirst("(/v1)?/*$", "")
                      + path));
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
    if (http == null) {
      http =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(CONNECT_TIMEOUT)
              .build();
    }
    HttpResponse<InputStream> reply;
    try {
      reply = http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    } catch (ConnectException e) {
      throw new IOException("no gateway answers at " + url + "; start one, or give --url", e);
    }
    if (reply.statusCode() / 100 != 2) {
      try (InputStream in = reply.body()) {
        String text = new String(in.readNBytes(2000), UTF_8).strip();
        throw new Refused(
            reply.statusCode(),
            Trees.parsed(TextNode.valueOf(text)).findPath("message").asText(text));
      }
    }
    return reply.body();
  }
}
