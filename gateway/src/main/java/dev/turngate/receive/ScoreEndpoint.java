package dev.turngate.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.access.Access;
import dev.turngate.access.Grant;
import dev.turngate.access.Scope;
import dev.turngate.content.Trees;
import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Slice;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreFormat;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Takes scores in every client's form, and answers the checks that those clients make first. */
public record ScoreEndpoint(Intake intake, Access access, Clock clock) implements Endpoint {
  private static final int MAX_BODY_BYTES = 8 << 20;
  private static final int MAX_SCORES = 20_000;
  private static final List<ScoreFormat> FORMATS = ScoreFormat.all();
  private static final String JSON = Encoding.JSON.contentType();

  public static boolean serves(String path) {
    return format(path) != null || check(path, "") != null;
  }

  private static @Nullable ScoreFormat format(String path) {
    return FORMATS.stream().filter(each -> each.takes(path)).findFirst().orElse(null);
  }

  private static @Nullable JsonNode check(String path, String project) {
    return FORMATS.stream()
        .map(each -> each.check(path, project))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Senders may add scores, and so may readers who can write. */
  private String project(Request request) {
    Grant grant = access.identify(request);
    boolean isReader =
        grant != null && !grant.allows(Scope.INGEST) && grant.allows(Scope.AGENTS_WRITE);
    return access.project(request, isReader ? Scope.AGENTS_WRITE : Scope.INGEST);
  }

  @Override
  public void admit(Request request) {
    project(request);
    boolean isCheck = format(request.path()) == null;
    if (!isCheck && request.method().equals("GET")) {
      throw new Refusal(
          Refusal.Reason.NOT_FOUND, "scores are read with their turns, under /v1/agents/sessions");
    }
    request.require(isCheck ? "GET" : "POST");
    if (!isCheck && Encoding.ofContentType(request.header("content-type")) != Encoding.JSON) {
      throw new Refusal(Refusal.Reason.UNSUPPORTED_TYPE, "Content-Type must be application/json");
    }
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws IOException {
    String project = project(request);
    ScoreFormat format = format(request.path());
    if (format == null) {
      JsonNode answer = Objects.requireNonNull(check(request.path(), project));
      return CompletableFuture.completedFuture(
          Response.of(
              200, answer.isTextual() ? "text/plain" : JSON, Trees.text(answer).getBytes(UTF_8)));
    }
    JsonNode body = parse(request);
    List<JsonNode> entries = format.entries(request.path(), body);
    if (entries.size() > MAX_SCORES) {
      throw new Refusal(Refusal.Reason.TOO_LARGE, "a request may hold " + MAX_SCORES + " scores");
    }
    var scores = new ArrayList<Score>();
    var faults = new ArrayList<String>();
    long nowNanos = TimeUnit.MILLISECONDS.toNanos(clock.millis());
    for (int i = 0; i < entries.size(); i++) {
      try {
        scores.add(format.read(entries.get(i), nowNanos));
      } catch (MalformedException e) {
        faults.add((entries.size() == 1 ? "" : "score " + (i + 1) + ": ") + e.getMessage());
      }
    }
    if (!faults.isEmpty() && (scores.isEmpty() || !format.takesPart())) {
      throw new Refusal(Refusal.Reason.MALFORMED, faults.get(0));
    }
    byte[] reply = format.reply(body, scores, faults).toString().getBytes(UTF_8);
    return intake
        .acceptScores(project, scores, request.lease())
        .thenApply(ack -> Response.of(200, JSON, reply));
  }

  private static JsonNode parse(Request request) throws IOException {
    Slice body = Decompression.plainBody(request).view();
    if (body.length() > MAX_BODY_BYTES) {
      throw new Refusal(Refusal.Reason.TOO_LARGE, "a request of scores may have 8 MiB");
    }
    request.lease().add(8L * body.length()); // For its tree, the scores and the reply.
    try {
      return Trees.JSON
          .reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readTree(new ByteArrayInputStream(body.array(), body.offset(), body.length()));
    } catch (JsonProcessingException e) {
      throw new Refusal(
          Refusal.Reason.MALFORMED, String.valueOf(JsonToProto.malformed(e).getMessage()));
    }
  }

  @Override
  public Response refuse(Request request, Refusal refusal) {
    intake.count(request, request.path(), refusal);
    return Response.of(refusal.reason().status(), JSON, RpcStatus.of(refusal).json().copy());
  }
}
