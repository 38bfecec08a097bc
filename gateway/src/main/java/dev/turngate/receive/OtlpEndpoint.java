package dev.turngate.receive;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.MessageType;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Text;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** OTLP/HTTP. Every reply is in the encoding of its request. */
public final class OtlpEndpoint implements Endpoint {
  private static final int MAX_MESSAGE_CHARS = 1000;

  private final Intake intake;

  public OtlpEndpoint(Intake intake) {
    this.intake = intake;
  }

  @Override
  public void admit(Request request) {
    request.require("POST");
    if (Encoding.ofContentType(request.header("content-type")) == null) {
      throw new Refusal(
          Refusal.Reason.UNSUPPORTED_TYPE,
          "Content-Type must be application/x-protobuf or application/json");
    }
    intake.checkOpen();
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws IOException {
    Encoding encoding = encodingOf(request);
    return intake
        .accept(() -> decode(request, encoding), request.lease())
        .thenApply(ack -> Response.of(200, encoding.contentType(), ack.encode(encoding)));
  }

  private static Slice decode(Request request, Encoding encoding) {
    Slice body = Decompression.plainBody(request);
    try {
      if (encoding == Encoding.JSON) {
        request.lease().add(body.length()); // For its protobuf form.
      }
      return encoding.decode(body, MessageType.TRACES);
    } catch (MalformedException e) {
      throw new Refusal(Refusal.Reason.MALFORMED, String.valueOf(e.getMessage()));
    }
  }

  /** The body is a {@code google.rpc.Status}. */
  @Override
  public Response refuse(Request request, Refusal refusal) {
    intake.count(refusal);
    int code = RpcStatus.code(refusal);
    String message = Text.clean(Text.head(refusal.getMessage(), MAX_MESSAGE_CHARS));
    Encoding encoding = encodingOf(request);
    Slice status =
        encoding == Encoding.PROTO
            ? new ProtoWriter(0).varint(1, code).text(2, message).slice()
            : Slice.of(
                JsonNodeFactory.instance
                    .objectNode()
                    .put("code", code)
                    .put("message", message)
                    .toString());
    return Response.of(refusal.reason().status(), encoding.contentType(), status.copy());
  }

  private static Encoding encodingOf(Request request) {
    Encoding encoding = Encoding.ofContentType(request.header("content-type"));
    return encoding == null ? Encoding.JSON : encoding;
  }
}
