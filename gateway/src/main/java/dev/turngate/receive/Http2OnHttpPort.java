package dev.turngate.receive;

import dev.turngate.http.Headers;
import dev.turngate.http.Refusal;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.timeout.ReadTimeoutHandler;
import java.util.Objects;

/**
 * Tells a gRPC or other HTTP/2 client that it has called the HTTP/1.1 port, in a form that the
 * client shows.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write ends in exceptionCaught or the timeout.
public final class Http2OnHttpPort extends SimpleChannelInboundHandler<Object> {
  private static final int IDLE_SECONDS = 30;
  private static final String GRPC =
      "this is the OTLP/HTTP port, and the exporter sends gRPC; use the gRPC port, 4317 by default, or set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf";
  private static final String PLAIN = "this port speaks HTTP/1.1, and the client sends HTTP/2";

  private final Intake intake;

  private Http2OnHttpPort(Intake intake) {
    this.intake = intake;
  }

  public static void install(ChannelPipeline pipeline, Intake intake) {
    pipeline.addLast(
        new ReadTimeoutHandler(IDLE_SECONDS),
        Http2FrameCodecBuilder.forServer().build(),
        new Http2OnHttpPort(intake));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext ctx, Object frame) {
    if (!(frame instanceof Http2HeadersFrame request) || request.headers().path() == null) {
      return;
    }
    Headers headers = name -> Objects.toString(request.headers().get(name), "");
    boolean isGrpc = headers.header("content-type").startsWith("application/grpc");
    var refusal = new Refusal(Refusal.Reason.WRONG_PROTOCOL, isGrpc ? GRPC : PLAIN);
    intake.count(
        headers, new QueryStringDecoder(request.headers().path().toString()).rawPath(), refusal);
    Http2Headers reply =
        isGrpc
            ? new DefaultHttp2Headers()
                .status("200")
                .set("content-type", "application/grpc")
                .setInt("grpc-status", RpcStatus.of(refusal).code().value())
                .set("grpc-message", GRPC)
            : new DefaultHttp2Headers()
                .status(HttpResponseStatus.HTTP_VERSION_NOT_SUPPORTED.codeAsText());
    ctx.writeAndFlush(new DefaultHttp2HeadersFrame(reply, true).stream(request.stream()));
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    ctx.close();
  }
}
