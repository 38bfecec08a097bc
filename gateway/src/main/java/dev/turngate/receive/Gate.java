package dev.turngate.receive;

import dev.turngate.http.Refusal;
import dev.turngate.http.Refusal.Reason;
import java.io.IOException;
import java.nio.file.FileStore;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Decides whether the gateway can take more. */
public final class Gate {
  private static final long MAX_RESERVE_BYTES = 256 << 20;
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Duration RECHECK = Duration.ofMillis(5);

  private final FileStore disk;
  private final BooleanSupplier behind;
  private volatile boolean shut;

  /** {@code behind} says that the next stage has more waiting than it should. */
  public Gate(FileStore disk, BooleanSupplier behind) {
    this.disk = disk;
    this.behind = behind;
  }

  public void shut() {
    shut = true;
  }

  /** Touches no disk, so an event loop may call it. */
  void checkOpen() {
    if (shut) {
      throw new Refusal(Reason.SHUTDOWN, "the gateway is shutting down");
    }
  }

  /** Refuses unless spans would be accepted now. */
  public void check() throws IOException {
    checkOpen();
    // Later stages write before they free anything, so they need the last of the disk.
    if (disk.getUsableSpace() < Math.min(MAX_RESERVE_BYTES, disk.getTotalSpace() / 10)) {
      throw new Refusal(Reason.STORAGE, "the gateway's disk is full");
    }
    if (behind.getAsBoolean()) {
      throw new Refusal(Reason.OVERLOADED, "spans arrive faster than they are assembled");
    }
  }

  /** The same, but sits out a short burst: SDKs give up after a few refusals. */
  void pass() throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (behind.getAsBoolean() && !shut && System.nanoTime() < deadline) {
      LockSupport.parkNanos(RECHECK.toNanos());
    }
    check();
  }
}
