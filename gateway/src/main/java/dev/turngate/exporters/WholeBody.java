package dev.turngate.exporters;

import dev.turngate.otlp.Slice;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A request's body in one piece. The JDK's own publisher copies it, and writes 16 KiB at a time.
 */
record WholeBody(Slice bytes) implements HttpRequest.BodyPublisher {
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
          public void request(long pieces) {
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
