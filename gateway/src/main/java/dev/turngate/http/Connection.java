package dev.turngate.http;

import dev.turngate.http.Refusal.Reason;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one client's requests, one at a time, on its event loop. Every buffer is copied and
 * released here; nothing further on counts references.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
final class Connection extends ChannelInboundHandlerAdapter {
  private static final Logger log = LoggerFactory.getLogger(Connection.class);

  /** Longer than clients keep an idle connection, so that they are the ones to close it. */
  static final Duration IDLE_TIMEOUT = Duration.ofMinutes(6);

  private final HttpServer server;

  /** What a pipelining client sent while its last request was being answered. */
  private final Queue<HttpObject> waiting = new ArrayDeque<>();

  /** The request whose body is arriving. Null during the rest of a refused one. */
  private @Nullable Exchange reading;

  private @Nullable Exchange answering;

  /** The last response is out, and whatever else comes is dropped. */
  private boolean finished;

  private @Nullable Future<?> deadline;

  Connection(HttpServer server) {
    this.server = server;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext ctx) {
    setDeadline(ctx, IDLE_TIMEOUT);
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    waiting.add((HttpObject) message);
    drain(ctx);
  }

  private void drain(ChannelHandlerContext ctx) {
    while (answering == null && !waiting.isEmpty()) {
      HttpObject message = waiting.remove();
      try {
        if (!finished) {
          read(ctx, message);
        }
      } catch (Refusal | OutOfMemoryError e) {
        refuse(ctx, Refusal.of(e), message.decoderResult().isFailure());
      } finally {
        ReferenceCountUtil.release(message);
      }
    }
    ctx.channel().config().setAutoRead(waiting.isEmpty());
  }

  private void read(ChannelHandlerContext ctx, HttpObject message) {
    if (message instanceof HttpRequest head) {
      reading = server.exchange(ctx.channel(), head);
      setDeadline(ctx, server.readTimeout());
    }
    Exchange exchange = reading;
    if (message.decoderResult().isFailure()) {
      throw new Refusal(Reason.MALFORMED, "not a valid HTTP/1.1 request");
    }
    if (exchange != null && message instanceof HttpRequest head) {
      exchange.admit();
      if (HttpUtil.is100ContinueExpected(head)) {
        HttpUtil.set100ContinueExpected(head, false);
        var proceed =
            new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE);
        ctx.writeAndFlush(proceed, ctx.voidPromise());
      }
    }
    if (exchange != null && message instanceof HttpContent content) {
      exchange.request().body().append(content.content());
    }
    if (exchange != null && message instanceof LastHttpContent) {
      answer(ctx, exchange);
      exchange.serve();
    }
  }

  /** The rest of a refused body is read and dropped. */
  private void refuse(ChannelHandlerContext ctx, Refusal refusal, boolean thenClose) {
    Exchange exchange = reading;
    if (exchange == null) {
      ctx.close();
      return;
    }
    if (thenClose || HttpUtil.is100ContinueExpected(exchange.request().head())) {
      HttpUtil.setKeepAlive(exchange.request().head(), false);
    }
    answer(ctx, exchange);
    exchange.fail(refusal);
  }

  private void answer(ChannelHandlerContext ctx, Exchange exchange) {
    reading = null;
    answering = exchange;
    setDeadline(ctx, IDLE_TIMEOUT);
    exchange.sent().addListener(sent -> ctx.executor().execute(() -> answered(ctx, exchange)));
  }

  private void answered(ChannelHandlerContext ctx, Exchange exchange) {
    if (!exchange.sent().isSuccess() || !ctx.channel().isActive()) {
      ctx.close();
      return;
    }
    if (!HttpUtil.isKeepAlive(exchange.request().head())) {
      // Closing on a client that is still sending would hide the reply from it.
      finished = true;
      ((DuplexChannel) ctx.channel()).shutdownOutput();
      setDeadline(ctx, server.readTimeout());
    }
    answering = null;
    drain(ctx);
  }

  private void setDeadline(ChannelHandlerContext ctx, Duration delay) {
    if (deadline != null) {
      deadline.cancel(false);
    }
    Runnable expire =
        () -> {
          if (answering != null && answering.isStreaming()) {
            setDeadline(ctx, delay);
          } else {
            refuse(ctx, new Refusal(Reason.TIMEOUT, "the body arrived too slowly"), true);
          }
        };
    deadline = ctx.executor().schedule(expire, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    if (deadline != null) {
      deadline.cancel(false);
    }
    if (reading != null) {
      reading.request().lease().close();
      reading = null;
    }
    waiting.forEach(ReferenceCountUtil::release);
    waiting.clear();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    // A failed TLS handshake comes wrapped.
    if (!(cause instanceof IOException || cause.getCause() instanceof SSLException)) {
      log.warn("Closed a connection", cause);
    }
    ctx.close();
  }
}
