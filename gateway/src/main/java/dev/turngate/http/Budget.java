package dev.turngate.http;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the memory that all requests hold together. Bytes are charged as they arrive, not as they
 * are announced, so that an idle connection costs nothing.
 */
public final class Budget {
  private static final long MAX_POOLED_BYTES = 32 << 20;

  private final long limitBytes;
  private final ArrayPool pool;
  private final AtomicLong used = new AtomicLong();

  public Budget(long limitBytes) {
    this.limitBytes = limitBytes;
    pool = new ArrayPool(Math.min(MAX_POOLED_BYTES, limitBytes / 8));
  }

  public long usedBytes() {
    return used.get();
  }

  public Lease lease() {
    return new Lease();
  }

  /** One request's share. */
  public final class Lease implements AutoCloseable {
    private final List<byte[]> borrowed = new ArrayList<>();
    private long held;

    /**
     * Charges more bytes, or gives some back. A request that is alone always gets them: refused, it
     * could never succeed.
     */
    public synchronized void add(long bytes) {
      long total = used.addAndGet(bytes);
      if (bytes > 0 && total > limitBytes && total > held + bytes) {
        used.addAndGet(-bytes);
        throw new Refusal(Refusal.Reason.OVERLOADED, "too many bytes are in flight");
      }
      held += bytes;
    }

    /**
     * An array for bytes that have been charged. It may be longer, may hold an earlier request's
     * bytes, and goes to another request when the lease closes.
     */
    public synchronized byte[] borrow(int length) {
      byte[] array = pool.take(length);
      borrowed.add(array);
      return array;
    }

    /**
     * Keeps the borrowed arrays from other requests, after a failure that may have left them in
     * use.
     */
    public synchronized void keepBorrowed() {
      borrowed.clear();
    }

    synchronized void giveBack(byte[] array) {
      if (borrowed.remove(array)) {
        pool.keep(array);
      }
    }

    @Override
    public synchronized void close() {
      borrowed.forEach(pool::keep);
      borrowed.clear();
      used.addAndGet(-held);
      held = 0;
    }
  }
}
