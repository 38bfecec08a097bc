package dev.turngate.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.cors.CorsConfigBuilder;
import io.netty.handler.codec.http.cors.CorsHandler;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Listens on one address and hands each request to the first mount that takes its path. */
public final class HttpServer implements AutoCloseable {
  private static final int MAX_HEAD_BYTES = 16 << 10;
  private static final int MAX_READ_BYTES = 256 << 10;
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);

  private final List<Mount> mounts;
  private final List<String> corsOrigins;
  private final @Nullable SslContext tls;
  private final Duration readTimeout;
  private final Set<ChannelFuture> unanswered = ConcurrentHashMap.newKeySet();
  private final Channel listener;
  private final Consumer<ChannelPipeline> onHttp2;

  /**
   * The last mount must take every path. Browsers let pages from {@code corsOrigins} call it. It
   * speaks HTTP/1.1, and {@code onHttp2} sets up a connection that begins with HTTP/2.
   */
  public HttpServer(
      Transport transport,
      Listener settings,
      @Nullable ServerCertificate certificate,
      List<Mount> mounts,
      List<String> corsOrigins,
      Consumer<ChannelPipeline> onHttp2)
      throws IOException {
    this.onHttp2 = onHttp2;
    this.mounts = mounts;
    this.corsOrigins = corsOrigins;
    readTimeout = settings.readTimeout();
    tls = certificate == null ? null : certificate.context().build();
    InetSocketAddress address = settings.address();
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
    String path = Request.uriOf(head).rawPath();
    Mount mount =
        mounts.stream()
            .filter(each -> each.methods().test(head.method().name()) && each.paths().test(path))
            .findFirst()
            .orElseThrow();
    return new Exchange(this, channel, mount, new Request(head, mount.budget().lease()));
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
      if (tls != null) {
        channel.pipeline().addLast(tls.newHandler(channel.alloc()));
      }
      channel
          .pipeline()
          .addLast(
              new ProtocolSwitch(
                  pipeline -> {
                    pipeline.addLast(new HttpServerCodec(limits));
                    if (!corsOrigins.isEmpty()) {
                      pipeline.addLast(cors());
                    }
                    pipeline.addLast(new Connection(HttpServer.this));
                  },
                  onHttp2));
    }

    private CorsHandler cors() {
      return new CorsHandler(
          CorsConfigBuilder.forOrigins(corsOrigins.toArray(String[]::new))
              .allowedRequestMethods(HttpMethod.GET, HttpMethod.POST, HttpMethod.DELETE)
              .allowedRequestHeaders("authorization", "*") // The star leaves that one out.
              .maxAge(600)
              .build());
    }
  }
}
