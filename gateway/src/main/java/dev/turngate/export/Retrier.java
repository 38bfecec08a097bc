package dev.turngate.export;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.turngate.journal.SetAside;
import dev.turngate.turn.ExportRecord;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Repeats work that fails until it succeeds or the delivery stops. Any thread may use it. */
final class Retrier {
  /** The delivery is stopping. The batch is delivered after the next start. */
  static final class Stopped extends Exception {}

  /**
   * Work has failed so often, for a cause in the records themselves, that further tries are of no
   * use.
   */
  static final class Hopeless extends RuntimeException {
    Hopeless(Throwable cause) {
      super(cause);
    }
  }

  /** Something was erased after the batch was made ready, so it has to be made ready again. */
  static final class Outdated extends RuntimeException {}

  private final Backoff backoff;
  private final DeliveryStatus status;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final AtomicInteger waiting = new AtomicInteger();

  Retrier(Backoff backoff, DeliveryStatus status) {
    this.backoff = backoff;
    this.status = status;
  }

  <T> T retryUntilDone(Callable<T> work) throws Stopped {
    return retry(work, fault -> false);
  }

  /**
   * This does the same for work on the records, but throws {@link Hopeless} if they are the cause.
   */
  <T> T retryWith(List<ExportRecord> records, Callable<T> work) throws Stopped {
    Multiset<Class<?>> faults = HashMultiset.create();
    return retry(
        work,
        fault ->
            SetAside.isHopeless(
                fault,
                faults.add(fault.getClass(), 1) + 1,
                records.stream().mapToLong(record -> record.body().plainBytes()).max().orElse(0)));
  }

  private <T> T retry(Callable<T> work, Predicate<Throwable> isHopeless) throws Stopped {
    for (int failures = 1; ; failures++) {
      try {
        return work.call();
      } catch (Outdated | Stopped e) {
        throw e;
      } catch (Exception | OutOfMemoryError | StackOverflowError e) {
        if (isHopeless.test(e)) {
          throw new Hopeless(e);
        }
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
