package dev.turngate.export;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Repeats work that fails until it succeeds or the delivery stops. Any thread may use it. */
final class Retrier {
  /** The delivery is stopping. The batch is delivered after the next start. */
  static final class Stopped extends Exception {}

  private final Backoff backoff;
  private final DeliveryStatus status;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final AtomicInteger waiting = new AtomicInteger();

  Retrier(Backoff backoff, DeliveryStatus status) {
    this.backoff = backoff;
    this.status = status;
  }

  <T> T retryUntilDone(Callable<T> work) throws Stopped {
    for (int failures = 1; ; failures++) {
      try {
        return work.call();
      } catch (Exception | OutOfMemoryError e) {
        boolean asked = e instanceof RetryLaterException;
        status.failed(asked ? String.valueOf(e.getMessage()) : e.toString());
        pause(
            Comparators.max(
                backoff.after(failures), asked ? ((RetryLaterException) e).delay : Duration.ZERO));
      }
    }
  }

  private void pause(Duration delay) throws Stopped {
    waiting.incrementAndGet();
    try {
      if (Uninterruptibles.awaitUninterruptibly(stopping, delay)) {
        throw new Stopped();
      }
    } finally {
      waiting.decrementAndGet();
    }
  }

  /** Whether some thread is waiting to try again. */
  boolean isRetrying() {
    return waiting.get() > 0;
  }

  /** From now on, a failure is not retried. */
  void stop() {
    stopping.countDown();
  }
}
