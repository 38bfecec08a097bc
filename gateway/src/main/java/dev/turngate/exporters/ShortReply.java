package dev.turngate.exporters;

import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SliceStream;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;

/** Keeps the start of a reply's body, and discards the rest. */
final class ShortReply implements HttpResponse.BodySubscriber<Slice> {
  private static final int MAX_BYTES = 64 << 10;

  private final SliceStream kept = new SliceStream(0);
  private final CompletableFuture<Slice> body = new CompletableFuture<>();

  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    subscription.request(Long.MAX_VALUE);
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
