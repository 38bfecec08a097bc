package dev.turngate.load;

import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.util.concurrent.atomic.LongAdder;

/** Sends requests to one server. Any thread may use it. */
public abstract class Link implements AutoCloseable {
  private static final int MAX_TRIES = 1200;

  final LongAdder refusals = new LongAdder();

  /** The request as it goes on the wire. This is the sender's time, and no part of the latency. */
  Slice encode(Slice request) {
    return request;
  }

  /** Returns false if the server is busy. */
  protected abstract boolean offer(Slice body) throws IOException;

  /** Waits out a server that says it is busy. */
  public void deliver(Slice body) throws IOException, InterruptedException {
    for (int tries = 1; !offer(body); tries++) {
      if (tries == MAX_TRIES) {
        throw new IOException("the server accepts nothing");
      }
      refusals.increment();
      Thread.sleep(100);
    }
  }

  @Override
  public void close() {}
}
