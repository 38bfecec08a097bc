package dev.turngate.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.http.Headers;
import dev.turngate.http.Refusal;
import dev.turngate.otlp.Encoding;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.timeout.ReadTimeoutHandler;
import io.netty.util.ReferenceCountUtil;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells an HTTP/1.1 client that it has called the gRPC port. It stands before the gRPC library's
 * handlers, and leaves the pipeline as soon as the first bytes show any other client.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write ends in exceptionCaught or the timeout.
final class Http1OnGrpcPort extends ChannelDuplexHandler {
  private static final int IDLE_SECONDS = 30;
  private static final String MESSAGE =
      "this is the OTLP/gRPC port, and the exporter sends HTTP; use the HTTP port, 4318 by default, or set OTEL_EXPORTER_OTLP_PROTOCOL=grpc";

  private record Write(Object message, ChannelPromise promise) {}

  private final Intake intake;

  /** The library greets at once, and an HTTP client would take that for a broken reply. */
  private final List<Write> greeting = new ArrayList<>();

  private boolean isHttp;
  private Encoding encoding = Encoding.JSON;

  Http1OnGrpcPort(Intake intake) {
    this.intake = intake;
  }

  @Override
  public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
    greeting.add(new Write(message, promise));
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    if (isHttp) {
      answer(ctx, message);
    } else if (message instanceof ByteBuf bytes
        && bytes
            .toString(bytes.readerIndex(), Math.min(4, bytes.readableBytes()), UTF_8)
            .matches("POST|GET ")) {
      isHttp = true;
      ctx.pipeline()
          .addFirst(new ReadTimeoutHandler(IDLE_SECONDS), new HttpServerCodec())
          .fireChannelRead(message);
    } else {
      ctx.pipeline().remove(this);
      greeting.forEach(write -> ctx.write(write.message(), write.promise()));
      ctx.flush().fireChannelRead(message);
    }
  }

  /**
   * The reply waits for the end of the body, since closing on a client that is still sending would
   * hide it.
   */
  private void answer(ChannelHandlerContext ctx, Object message) {
    var refusal = new Refusal(Refusal.Reason.WRONG_PROTOCOL, MESSAGE);
    if (message instanceof HttpRequest request) {
      Headers headers = name -> request.headers().get(name, "");
      encoding = RpcStatus.encodingOf(headers);
      intake.count(headers, new QueryStringDecoder(request.uri()).rawPath(), refusal);
    }
    if (message instanceof LastHttpContent) {
      var reply =
          new DefaultFullHttpResponse(
              HttpVersion.HTTP_1_1,
              HttpResponseStatus.valueOf(refusal.reason().status()),
              Unpooled.wrappedBuffer(RpcStatus.of(refusal).encode(encoding).copy()));
      reply
          .headers()
          .set(HttpHeaderNames.CONTENT_TYPE, encoding.contentType())
          .set(HttpHeaderNames.CONNECTION, "close");
      HttpUtil.setContentLength(reply, reply.content().readableBytes());
      ctx.writeAndFlush(reply).addListener(ChannelFutureListener.CLOSE);
    }
    ReferenceCountUtil.release(message);
  }

  /** The library's own close would wait for its last frames, which are held here. */
  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    ctx.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    for (Write write : greeting) {
      ReferenceCountUtil.release(write.message());
      write.promise().tryFailure(new ClosedChannelException());
    }
    greeting.clear();
    ctx.fireChannelInactive();
  }
}
