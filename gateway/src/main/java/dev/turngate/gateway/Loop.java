package dev.turngate.gateway;

import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread that repeats a step until it is closed, and waits out trouble with the disk or the heap.
 */
final class Loop implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Loop.class);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

  interface Step {
    void run() throws IOException, InterruptedException;
  }

  /** A step that says whether more work is waiting. */
  interface Work {
    boolean run() throws IOException, InterruptedException;
  }

  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread thread;

  Loop(String name, Duration pause, Step step) {
    this(
        name,
        () -> {
          step.run();
          return false;
        },
        pause);
  }

  /** Pauses only when no work is waiting. */
  static Loop whileBusy(String name, Duration pause, Work work) {
    return new Loop(name, work, pause);
  }

  private Loop(String name, Work work, Duration pause) {
    // Netty's allocator keeps a cache only for threads of its own class.
    thread = new FastThreadLocalThread(() -> run(name, pause, work), name);
    thread.setDaemon(true);
    thread.start();
  }

  private void run(String name, Duration pause, Work work) {
    boolean failing = false;
    boolean busy = false;
    try {
      while (!closing.await(
          (failing ? AFTER_FAILURE : busy ? Duration.ZERO : pause).toMillis(),
          TimeUnit.MILLISECONDS)) {
        try {
          busy = work.run();
          failing = false;
        } catch (IOException | UncheckedIOException | OutOfMemoryError e) {
          if (!failing) {
            log.error("The {} thread is held up and will retry: {}", name, e.toString());
          }
          failing = true;
        }
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("the " + name + " thread was interrupted", e);
    }
  }

  @Override
  public void close() {
    closing.countDown();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
