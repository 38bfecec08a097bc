package dev.turngate.http;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the memory that all requests hold together. Bytes are charged as they arrive, not as they
 * are announced, so that an idle connection costs nothing.
 */
public final class Budget {
  private final long limitBytes;
  private final AtomicLong used = new AtomicLong();

  public Budget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  public long usedBytes() {
    return used.get();
  }

  public Lease lease() {
    return new Lease();
  }

  /** One request's share. */
  public final class Lease implements AutoCloseable {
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

    @Override
    public synchronized void close() {
      used.addAndGet(-held);
      held = 0;
    }
  }
}
