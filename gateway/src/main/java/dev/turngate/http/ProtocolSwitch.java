package dev.turngate.http;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a connection's first bytes, and then sets its pipeline up for HTTP/1.1 or for HTTP/2.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing follows a close.
final class ProtocolSwitch extends ByteToMessageDecoder {
  /** HTTP/2's connection preface starts with "PRI ", a method that HTTP/1.1 does not have. */
  private static final int HTTP2_START = 0x50524920;

  private final Consumer<ChannelPipeline> onHttp1;
  private final Consumer<ChannelPipeline> onHttp2;
  private @Nullable Future<?> deadline;

  ProtocolSwitch(Consumer<ChannelPipeline> onHttp1, Consumer<ChannelPipeline> onHttp2) {
    this.onHttp1 = onHttp1;
    this.onHttp2 = onHttp2;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext ctx) {
    deadline =
        ctx.executor()
            .schedule(() -> ctx.close(), Connection.IDLE_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  @Override
  protected void decode(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) {
    if (in.readableBytes() >= Integer.BYTES) {
      (in.getInt(in.readerIndex()) == HTTP2_START ? onHttp2 : onHttp1).accept(ctx.pipeline());
      ctx.pipeline().remove(this);
    }
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext ctx) {
    Objects.requireNonNull(deadline).cancel(false);
  }

  /** A failed TLS handshake or a reset ends the connection before any request. */
  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    ctx.close();
  }
}
