package dev.turngate.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpServerCodec;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Listens on one address and hands each request to the first route that takes its path. */
public final class HttpServer implements AutoCloseable {
  private static final int MAX_HEAD_BYTES = 16 << 10;
  private static final int MAX_READ_BYTES = 256 << 10;
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);
  private static final Route UNKNOWN_PATH = new Route(path -> true, new NotFound(), Runnable::run);

  private final List<Route> routes;
  private final Budget budget;
  private final Duration readTimeout;
  private final Set<ChannelFuture> unanswered = ConcurrentHashMap.newKeySet();
  private final Channel listener;

  public HttpServer(
      Transport transport,
      InetSocketAddress address,
      List<Route> routes,
      Budget budget,
      Duration readTimeout)
      throws IOException {
    this.routes = routes;
    this.budget = budget;
    this.readTimeout = readTimeout;
    var bound =
        new ServerBootstrap()
            .group(transport.loops())
            .channel(transport.channel())
            .childOption(
                ChannelOption.RECVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(64, 2048, MAX_READ_BYTES))
            .childHandler(new Pipeline())
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw cannotListen(address, bound.cause());
    }
    listener = bound.channel();
  }

  public static IOException cannotListen(InetSocketAddress address, Throwable cause) {
    String where = address.getHostString() + ":" + address.getPort();
    return new IOException("cannot listen on " + where + ": " + cause.getMessage(), cause);
  }

  public InetSocketAddress address() {
    return (InetSocketAddress) listener.localAddress();
  }

  Duration readTimeout() {
    return readTimeout;
  }

  Exchange exchange(Channel channel, HttpRequest head) {
    var request = new Request(head, budget.lease());
    for (Route route : routes) {
      if (route.paths().test(request.path())) {
        return new Exchange(this, channel, route, request);
      }
    }
    return new Exchange(this, channel, UNKNOWN_PATH, request);
  }

  void track(ChannelFuture response) {
    unanswered.add(response);
    response.addListener(ignored -> unanswered.remove(response));
  }

  /** Lets the requests being served finish, then stops listening. */
  @Override
  public void close() {
    long deadline = System.nanoTime() + DRAIN_TIMEOUT.toNanos();
    for (ChannelFuture response : List.copyOf(unanswered)) {
      response.awaitUninterruptibly(Math.max(0, deadline - System.nanoTime()) / 1_000_000);
    }
    listener.close().awaitUninterruptibly();
  }

  private final class Pipeline extends ChannelInitializer<Channel> {
    @Override
    protected void initChannel(Channel channel) {
      var limits =
          new HttpDecoderConfig()
              .setMaxInitialLineLength(MAX_HEAD_BYTES)
              .setMaxHeaderSize(MAX_HEAD_BYTES)
              .setMaxChunkSize(MAX_READ_BYTES);
      channel.pipeline().addLast(new HttpServerCodec(limits), new Connection(HttpServer.this));
    }
  }

  private static final class NotFound implements Endpoint {
    @Override
    public void admit(Request request) {
      throw new Refusal(Refusal.Reason.NOT_FOUND, "no such path; traces go to /v1/traces");
    }

    @Override
    public CompletableFuture<Response> serve(Request request) {
      throw new AssertionError("nothing is admitted");
    }
  }
}
