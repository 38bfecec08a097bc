package dev.turngate.export;

import dev.turngate.otlp.Slice;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;

/** A request's body in one piece. The JDK's own publishers copy it into many small ones. */
record WholeBody(Slice bytes) implements HttpRequest.BodyPublisher {
  @Override
  public long contentLength() {
    return bytes.length();
  }

  @Override
  public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
    var spent = new AtomicBoolean();
    subscriber.onSubscribe(
        new Flow.Subscription() {
          @Override
          public void request(long count) {
            if (!spent.getAndSet(true)) {
              subscriber.onNext(bytes.buffer());
              subscriber.onComplete();
            }
          }

          @Override
          public void cancel() {
            spent.set(true);
          }
        });
  }
}
