package dev.turngate.store;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One reader's queue of changes to one session. The writer never waits for it: it overflows
 * instead.
 */
public final class Watch implements AutoCloseable {
  /** Counted in spans, and one for each change. */
  private static final int MAX_BEHIND = 50_000;

  /** Why there will be no more changes. */
  public enum End {
    FELL_BEHIND,
    STOPPING
  }

  private final Consumer<Watch> forget;
  private final List<Change> changes = new ArrayList<>();
  private long behind;
  private @Nullable End end;

  Watch(Consumer<Watch> forget) {
    this.forget = forget;
  }

  synchronized void add(Change change) {
    if (behind > MAX_BEHIND) {
      changes.clear();
      end(End.FELL_BEHIND);
    } else {
      behind += change.spans().size() + 1;
      changes.add(change);
      notifyAll();
    }
  }

  synchronized void end(End why) {
    end = why;
    notifyAll();
  }

  public synchronized @Nullable End end() {
    return end;
  }

  /** Returns the changes since the last call, or none if the time is up or the watch has ended. */
  @SuppressWarnings("WaitNotInLoop") // To the caller, an early return is a short timeout.
  public synchronized List<Change> next(Duration timeout) throws InterruptedException {
    if (changes.isEmpty() && end == null) {
      wait(timeout.toMillis());
    }
    List<Change> next = List.copyOf(changes);
    changes.clear();
    behind = 0;
    return next;
  }

  @Override
  public void close() {
    forget.accept(this);
  }
}
