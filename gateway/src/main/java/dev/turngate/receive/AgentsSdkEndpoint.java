package dev.turngate.receive;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Text;
import dev.turngate.otlp.TraceId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Takes the OpenAI Agents SDK's own format. Callers may send their real OpenAI key. Like any
 * credential, it is never logged, stored or forwarded.
 */
public final class AgentsSdkEndpoint implements Endpoint {
  public static final String PATH = "/v1/traces/ingest";

  private final Intake intake;

  public AgentsSdkEndpoint(Intake intake) {
    this.intake = intake;
  }

  @Override
  public void admit(Request request) {
    intake.admit(request);
    request.require("POST");
    if (Encoding.ofContentType(request.header("content-type")) != Encoding.JSON) {
      throw new Refusal(Refusal.Reason.UNSUPPORTED_TYPE, "Content-Type must be application/json");
    }
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws IOException {
    return intake
        .accept(
            request,
            request.path(),
            Signal.TRACES,
            records -> sort(request, records),
            request.lease())
        .thenApply(ack -> json(200, Encoding.JSON.encode(ack.encode(), Signal.TRACES.reply())));
  }

  /** The SDK drops a whole batch on any 4xx, so a bad item costs only itself. */
  private static Ack sort(Request request, Records records) {
    Slice body = Text.clean(Decompression.plainBody(request).view());
    request.lease().add(body.length()); // For its protobuf form.
    Map<TraceId, List<Item>> spans = new LinkedHashMap<>();
    int[] counts = new int[3]; // Spans, bad items, and trace records.
    forEachItem(
        body,
        item -> {
          Records.checkRoom(counts[0] + counts[2]);
          if (AgentsSdkItems.isSpan(item)) {
            TraceId traceId = AgentsSdkItems.traceId(item.path("trace_id"));
            Optional.ofNullable(records.processing.apply(AgentsSdkItems.span(traceId, item)))
                .ifPresent(spans.computeIfAbsent(traceId, id -> new ArrayList<>())::add);
            counts[0]++;
          } else if (AgentsSdkItems.isTrace(item)) {
            TraceId traceId = AgentsSdkItems.traceId(item.path("id"));
            records.add(
                IntakeRecord.Kind.TRACE_METADATA,
                traceId,
                Stream.ofNullable(records.processing.apply(AgentsSdkItems.trace(traceId, item)))
                    .toList());
            counts[2]++;
          } else {
            counts[1]++;
          }
        });
    spans.forEach((traceId, items) -> records.add(IntakeRecord.Kind.SPANS, traceId, items));
    return new Ack(counts[0], counts[1], "an item is neither a trace nor a span, or lacks an id");
  }

  /** Holds one item's tree at a time. */
  private static void forEachItem(Slice body, Consumer<JsonNode> action) {
    boolean found = false;
    try (JsonParser in = Trees.JSON.createParser(body.array(), body.offset(), body.length())) {
      in.nextToken();
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        if (in.nextToken() == JsonToken.START_ARRAY && name.equals("data")) {
          found = true;
          while (in.nextToken() != JsonToken.END_ARRAY) {
            action.accept(Trees.JSON.readTree(in));
          }
        }
        in.skipChildren();
      }
    } catch (JsonProcessingException e) {
      throw JsonToProto.malformed(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!found) {
      throw new MalformedException("expected {\"data\": [...]}; OTLP goes to /v1/traces");
    }
  }

  @Override
  public Response refuse(Request request, Refusal refusal) {
    intake.count(request, request.path(), refusal);
    // The SDK would drop the batch on 429, and tries again on 503.
    return json(
        refusal.retrySeconds() > 0 ? 503 : refusal.reason().status(), RpcStatus.of(refusal).json());
  }

  private static Response json(int status, Slice body) {
    return Response.of(status, Encoding.JSON.contentType(), body.copy());
  }
}
