package dev.turngate.http;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.channel.kqueue.KQueueServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.TimeUnit;

/** Event loops on this system's native transport, or on Java's own where there is none. */
public record Transport(EventLoopGroup loops, Class<? extends ServerChannel> channel)
    implements AutoCloseable {

  public static Transport start() {
    if (Epoll.isAvailable()) {
      return start(EpollIoHandler.newFactory(), EpollServerSocketChannel.class);
    }
    if (KQueue.isAvailable()) {
      return start(KQueueIoHandler.newFactory(), KQueueServerSocketChannel.class);
    }
    return start(NioIoHandler.newFactory(), NioServerSocketChannel.class);
  }

  private static Transport start(IoHandlerFactory io, Class<? extends ServerChannel> channel) {
    // The loops copy bytes and serve only the quickest requests, so a few feed many workers.
    int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 3);
    var names = new DefaultThreadFactory("network", true);
    return new Transport(new MultiThreadIoEventLoopGroup(threads, names, io), channel);
  }

  /** Closes every connection. */
  @Override
  public void close() {
    loops.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
