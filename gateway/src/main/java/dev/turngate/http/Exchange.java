package dev.turngate.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One request on its way to its one response. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends in the promise `sent`.
final class Exchange {
  private static final Logger log = LoggerFactory.getLogger(Exchange.class);
  private static final int CHUNK_BYTES = 64 << 10;

  private final HttpServer server;
  private final Channel channel;
  private final Mount mount;
  private final Request request;
  private final ChannelPromise sent;
  private volatile boolean streaming;

  Exchange(HttpServer server, Channel channel, Mount mount, Request request) {
    this.server = server;
    this.channel = channel;
    this.mount = mount;
    this.request = request;
    this.sent = channel.newPromise();
  }

  Request request() {
    return request;
  }

  /** Done when the response is out, or cannot be. */
  ChannelFuture sent() {
    return sent;
  }

  /** A stream times each of its writes, and may itself last for ever. */
  boolean isStreaming() {
    return streaming && !sent.isDone();
  }

  void admit() {
    mount.endpoint().admit(request);
    if (request.announcedBytes() > Body.MAX_BYTES) {
      throw Body.tooLarge();
    }
  }

  void serve() {
    server.track(sent);
    try {
      if (!answer(() -> mount.endpoint().serveAtOnce(request))) {
        mount.workers().execute(() -> answer(() -> mount.endpoint().serve(request)));
      }
    } catch (LinkageError | AssertionError e) {
      // On a worker these stop the process. The event loop would only close the connection.
      Thread thread = Thread.currentThread();
      thread.getUncaughtExceptionHandler().uncaughtException(thread, e);
    } catch (RejectedExecutionException e) {
      fail(new Refusal(Refusal.Reason.OVERLOADED, "too many requests of this kind are under way"));
    }
  }

  /** Returns false if the endpoint has left the request unanswered. */
  private boolean answer(Callable<@Nullable CompletableFuture<Response>> endpoint) {
    try {
      CompletableFuture<Response> answer = endpoint.call();
      if (answer == null) {
        return false;
      }
      answer.whenComplete(
          (response, failure) -> {
            if (failure == null) {
              send(response);
            } else {
              fail(failure);
            }
          });
    } catch (Exception | OutOfMemoryError | StackOverflowError e) {
      request.lease().keepBorrowed();
      fail(e);
    }
    return true;
  }

  void fail(Throwable failure) {
    Refusal refusal = Refusal.of(failure);
    Response response = mount.endpoint().refuse(request, refusal);
    send(
        refusal.retrySeconds() == 0
            ? response
            : response.with("retry-after", Long.toString(refusal.retrySeconds())));
  }

  private void send(Response response) {
    sent.addListener(done -> request.lease().close());
    var status = HttpResponseStatus.valueOf(response.status);
    if (response.stream == null) {
      var content = Unpooled.wrappedBuffer(response.bytes);
      var whole = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, content);
      HttpUtil.setContentLength(whole, response.bytes.length);
      channel.writeAndFlush(withHeaders(whole, response), sent);
      return;
    }
    var head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, status);
    HttpUtil.setTransferEncodingChunked(head, true);
    streaming = true;
    channel.write(withHeaders(head, response));
    try {
      var out =
          new BufferedOutputStream(new ChunkStream(channel, server.readTimeout()), CHUNK_BYTES);
      response.stream.writeTo(out);
      out.flush();
      channel.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT, sent);
    } catch (Exception | OutOfMemoryError | StackOverflowError e) {
      if (!(e instanceof IOException)) {
        log.error("A response was cut short", e);
      }
      // The status is out already, so only a broken connection can tell the client.
      sent.setFailure(e);
    }
  }

  private HttpResponse withHeaders(HttpResponse head, Response response) {
    head.headers().add(response.headers);
    HttpUtil.setKeepAlive(head, HttpUtil.isKeepAlive(request.head()));
    return head;
  }
}
