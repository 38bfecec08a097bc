package dev.turngate.exporters;

import dev.turngate.otlp.Slice;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A request's body as slices of its own array. The JDK's publishers copy it into many small ones.
 */
record SlicedBody(Slice bytes) implements HttpRequest.BodyPublisher {
  /** The JDK stages each write in a native buffer as large as it is, and keeps that. */
  private static final int PIECE_BYTES = 256 << 10;

  @Override
  public long contentLength() {
    return bytes.length();
  }

  @Override
  public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
    subscriber.onSubscribe(new Pieces(bytes.buffer(), subscriber));
  }

  private static final class Pieces implements Flow.Subscription {
    private final AtomicLong wanted = new AtomicLong();
    private final ByteBuffer rest;
    private final Flow.Subscriber<? super ByteBuffer> subscriber;
    private volatile boolean over;

    Pieces(ByteBuffer rest, Flow.Subscriber<? super ByteBuffer> subscriber) {
      this.rest = rest;
      this.subscriber = subscriber;
    }

    /** Whoever raises the demand from nothing serves it, so pieces go one at a time. */
    @Override
    public void request(long count) {
      boolean serves = wanted.getAndAdd(Math.min(count, Integer.MAX_VALUE)) == 0;
      for (; serves && !over; serves = wanted.decrementAndGet() > 0) {
        ByteBuffer piece = rest.slice(rest.position(), Math.min(rest.remaining(), PIECE_BYTES));
        rest.position(rest.position() + piece.remaining());
        subscriber.onNext(piece);
        if (!rest.hasRemaining()) {
          over = true;
          subscriber.onComplete();
        }
      }
    }

    @Override
    public void cancel() {
      over = true;
    }
  }
}
