package dev.turngate.export;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Holds the refused batches of one delivery, and decides when anything is sent next. New batches
 * overtake refused ones, since only they can show whether the destination works. While it accepts
 * nothing, new batches and retries each slow down to one for each wait of the backoff. Any thread
 * may use it.
 */
final class RetryQueue {
  /** While evidence against an item grows, its tries are at most this far apart. */
  private static final Duration MAX_SHORT_WAIT = Duration.ofSeconds(1);

  /** So many new batches in a row may be refused before the next one waits. */
  private static final int REFUSALS_WITHOUT_WAIT = 4;

  private record Waiting(RefusedBatch batch, long earliestNanos) {}

  private final Backoff backoff;
  private final AnswerHistory history;
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private long nextRetryNanos = System.nanoTime();
  private long nextNewBatchNanos = System.nanoTime();

  RetryQueue(Backoff backoff, AnswerHistory history) {
    this.backoff = backoff;
    this.history = history;
  }

  /** Notes that a new batch was refused. */
  synchronized void newBatchRefused() {
    int excess = history.batchRefused() - REFUSALS_WITHOUT_WAIT;
    nextNewBatchNanos = System.nanoTime() + (excess > 0 ? backoff.after(excess).toNanos() : 0);
  }

  synchronized boolean mayTakeNewBatch() {
    return !history.refusesNewBatches() || System.nanoTime() - nextNewBatchNanos >= 0;
  }

  synchronized void add(RefusedBatch batch) {
    long now = System.nanoTime();
    if (waiting.isEmpty() || !batch.isFirstTry()) {
      nextRetryNanos =
          now + backoff.after(batch.isWorthRetryingSoon() ? 1 : history.retryRefused()).toNanos();
    }
    waiting.add(
        new Waiting(batch, now + Comparators.min(backoff.after(2), MAX_SHORT_WAIT).toNanos()));
  }

  /** Removes and returns a batch that is due for another try, if there is one. */
  synchronized @Nullable RefusedBatch poll() {
    long now = System.nanoTime();
    for (var batches = waiting.iterator(); batches.hasNext(); ) {
      Waiting next = batches.next();
      if (now - next.earliestNanos() >= 0 && next.batch().isWorthRetryingSoon()) {
        batches.remove();
        return next.batch();
      }
    }
    if (waiting.isEmpty()
        || now - nextRetryNanos < 0
        || now - waiting.getFirst().earliestNanos() < 0) {
      return null;
    }
    nextRetryNanos = now + backoff.max().toNanos(); // The try's outcome replaces this.
    return waiting.removeFirst().batch();
  }

  synchronized boolean isEmpty() {
    return waiting.isEmpty();
  }
}
