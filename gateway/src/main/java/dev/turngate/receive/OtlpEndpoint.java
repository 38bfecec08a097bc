package dev.turngate.receive;

import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.ProtoCheck;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.WrongShape;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** OTLP/HTTP for one signal. Every reply is in the encoding of its request. */
public final class OtlpEndpoint implements Endpoint {
  /** What may stand before the standard path: the Langfuse and LangSmith SDKs add their own. */
  private static final List<String> PREFIXES =
      List.of("", "/api/public/otel", "/otel", "/api/otel", "/api/v1/otel");

  /** Handing a smaller request to a worker would cost more than decoding it. */
  private static final int QUICK_BYTES = 16 << 10;

  private final Signal signal;
  private final Intake intake;

  public OtlpEndpoint(Signal signal, Intake intake) {
    this.signal = signal;
    this.intake = intake;
  }

  public List<String> paths() {
    return PREFIXES.stream().map(prefix -> prefix + signal.path()).toList();
  }

  @Override
  public void admit(Request request) {
    intake.admit(request);
    request.require("POST");
    if (Encoding.ofContentType(request.header("content-type")) == null) {
      throw new Refusal(
          Refusal.Reason.UNSUPPORTED_TYPE,
          "Content-Type must be application/x-protobuf or application/json");
    }
  }

  @Override
  public @Nullable CompletableFuture<Response> serveAtOnce(Request request) {
    boolean isQuick =
        request.body().bytes().view().length() <= QUICK_BYTES
            && request.header("content-encoding").isEmpty();
    Intake.Admitted admitted = isQuick ? intake.admitAtOnce() : null;
    return admitted == null ? null : accept(request, admitted);
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws IOException {
    return accept(request, intake.awaitAdmission());
  }

  private CompletableFuture<Response> accept(Request request, Intake.Admitted admitted) {
    Encoding encoding = RpcStatus.encodingOf(request);
    return intake
        .acceptOtlp(
            request,
            request.path(),
            signal,
            () -> decode(request, encoding),
            request.lease(),
            admitted)
        .thenApply(ack -> encoding.encode(ack.encode(), signal.reply()))
        .thenApply(reply -> Response.of(200, encoding.contentType(), reply.copy()));
  }

  private Slice decode(Request request, Encoding encoding) {
    Slice body = Decompression.plainBody(request).view();
    if (encoding == Encoding.PROTO) {
      return ProtoCheck.accept(body, signal.request());
    }
    request.lease().add(body.length()); // For its protobuf form.
    Slice converted = JsonToProto.convert(body, signal.request(), request.lease()::borrow);
    WrongShape.checkJson(body, converted, signal);
    return converted;
  }

  @Override
  public Response refuse(Request request, Refusal refusal) {
    intake.count(request, request.path(), refusal);
    return RpcStatus.reply(refusal, request);
  }
}
