package dev.turngate.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultHttpContent;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;

/** Sends each write as a chunk and waits for it, so that a slow reader costs no memory. */
final class ChunkStream extends OutputStream {
  private final Channel channel;
  private final Duration timeout;

  ChunkStream(Channel channel, Duration timeout) {
    this.channel = channel;
    this.timeout = timeout;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b});
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    var chunk = new DefaultHttpContent(Unpooled.copiedBuffer(bytes, offset, length));
    var written = channel.writeAndFlush(chunk);
    if (!written.awaitUninterruptibly(timeout.toMillis()) || !written.isSuccess()) {
      throw new IOException("the client stopped reading", written.cause());
    }
  }
}
