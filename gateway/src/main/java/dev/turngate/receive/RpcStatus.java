package dev.turngate.receive;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.turngate.http.Headers;
import dev.turngate.http.Refusal;
import dev.turngate.http.Response;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Text;
import io.grpc.Status;
import java.util.Objects;

/** A refusal as a {@code google.rpc.Status}, which OTLP uses over HTTP and gRPC alike. */
record RpcStatus(Status.Code code, String message, long retrySeconds) {
  private static final int MAX_MESSAGE_CHARS = 1000;

  static RpcStatus of(Refusal refusal) {
    Status.Code code =
        switch (refusal.reason()) {
          case MALFORMED, UNSUPPORTED_TYPE -> Status.Code.INVALID_ARGUMENT;
          case TIMEOUT -> Status.Code.DEADLINE_EXCEEDED;
          case UNAUTHENTICATED -> Status.Code.UNAUTHENTICATED;
          case FORBIDDEN -> Status.Code.PERMISSION_DENIED;
          case TOO_LARGE, RATE_LIMITED -> Status.Code.RESOURCE_EXHAUSTED;
          case NOT_FOUND, WRONG_METHOD, WRONG_PROTOCOL -> Status.Code.UNIMPLEMENTED;
          case INTERNAL -> Status.Code.INTERNAL;
          case OVERLOADED, STORAGE, SHUTDOWN -> Status.Code.UNAVAILABLE;
        };
    return new RpcStatus(
        code,
        Text.clean(Text.head(refusal.getMessage(), MAX_MESSAGE_CHARS)),
        refusal.retrySeconds());
  }

  /** Returns the refusal in the encoding of the request, which is how OTLP clients expect it. */
  static Response reply(Refusal refusal, Headers request) {
    Encoding encoding = encodingOf(request);
    return Response.of(
        refusal.reason().status(), encoding.contentType(), of(refusal).encode(encoding).copy());
  }

  static Encoding encodingOf(Headers request) {
    return Objects.requireNonNullElse(
        Encoding.ofContentType(request.header("content-type")), Encoding.JSON);
  }

  Slice encode(Encoding encoding) {
    return encoding == Encoding.PROTO ? proto() : json();
  }

  Slice proto() {
    var out = new ProtoWriter(0).varint(1, code.value()).text(2, message);
    if (retrySeconds > 0) {
      Slice delay = new ProtoWriter(0).varint(1, retrySeconds).slice();
      Slice retryInfo = new ProtoWriter(0).bytes(1, delay).slice();
      var detail = new ProtoWriter(0).text(1, "type.googleapis.com/google.rpc.RetryInfo");
      out.bytes(3, detail.bytes(2, retryInfo).slice());
    }
    return out.slice();
  }

  Slice json() {
    return Slice.of(
        JsonNodeFactory.instance
            .objectNode()
            .put("code", code.value())
            .put("message", message)
            .toString());
  }
}
