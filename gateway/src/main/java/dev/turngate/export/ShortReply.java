package dev.turngate.export;

import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SliceStream;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;

/** Keeps the start of a reply's body, and hangs up if its end has not come by a deadline. */
final class ShortReply implements HttpResponse.BodySubscriber<Slice> {
  private static final int MAX_BYTES = 64 << 10;

  private final SliceStream kept = new SliceStream(0);
  private final CompletableFuture<Slice> body = new CompletableFuture<>();
  private final long deadlineNanos;

  ShortReply(long deadlineNanos) {
    this.deadlineNanos = deadlineNanos;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The client waits on the body.
  public void onSubscribe(Flow.Subscription subscription) {
    subscription.request(Long.MAX_VALUE);
    body.orTimeout(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)
        .whenComplete(
            (whole, failure) -> {
              if (failure != null) {
                subscription.cancel();
              }
            });
  }

  @Override
  public void onNext(List<ByteBuffer> pieces) {
    for (ByteBuffer piece : pieces) {
      byte[] bytes = new byte[Math.min(piece.remaining(), MAX_BYTES - kept.size())];
      piece.get(bytes);
      kept.writeBytes(bytes);
    }
  }

  @Override
  public void onError(Throwable failure) {
    body.completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    body.complete(kept.slice());
  }

  @Override
  public CompletionStage<Slice> getBody() {
    return body;
  }
}
