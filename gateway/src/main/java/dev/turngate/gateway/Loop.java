package dev.turngate.gateway;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats a step until it is closed, and waits out trouble with the disk. */
final class Loop implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Loop.class);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

  interface Step {
    void run() throws IOException, InterruptedException;
  }

  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread thread;

  Loop(String name, Duration pause, Step step) {
    thread = new Thread(() -> run(name, pause, step), name);
    thread.setDaemon(true);
    thread.start();
  }

  private void run(String name, Duration pause, Step step) {
    boolean failing = false;
    try {
      while (!closing.await((failing ? AFTER_FAILURE : pause).toMillis(), TimeUnit.MILLISECONDS)) {
        try {
          step.run();
          failing = false;
        } catch (IOException e) {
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
