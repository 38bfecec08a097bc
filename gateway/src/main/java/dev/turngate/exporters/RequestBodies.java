package dev.turngate.exporters;

import dev.turngate.otlp.Slice;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Makes the bodies of requests. The JDK's own publisher copies one, and writes it 16 KiB at a time.
 */
final class RequestBodies {
  /** The JDK stages each write in a native buffer of its size, and keeps that. */
  private static final int PIECE_BYTES = 256 << 10;

  private RequestBodies() {}

  static BodyPublisher of(Slice body) {
    var pieces = new ArrayList<BodyPublisher>();
    for (int at = 0; at < body.length(); at += PIECE_BYTES) {
      pieces.add(
          new Piece(
              new Slice(
                  body.array(), body.offset() + at, Math.min(PIECE_BYTES, body.length() - at))));
    }
    return BodyPublishers.concat(pieces.toArray(BodyPublisher[]::new));
  }

  private record Piece(Slice bytes) implements BodyPublisher {
    @Override
    public long contentLength() {
      return bytes.length();
    }

    @Override
    public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
      var isOver = new AtomicBoolean();
      subscriber.onSubscribe(
          new Flow.Subscription() {
            @Override
            public void request(long buffers) {
              if (!isOver.getAndSet(true)) {
                subscriber.onNext(bytes.buffer());
                subscriber.onComplete();
              }
            }

            @Override
            public void cancel() {
              isOver.set(true);
            }
          });
    }
  }
}
