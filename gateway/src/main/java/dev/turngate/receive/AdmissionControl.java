package dev.turngate.receive;

import dev.turngate.http.Refusal;
import dev.turngate.http.Refusal.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Decides whether the gateway can take more. */
public final class AdmissionControl {

  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Duration RECHECK = Duration.ofMillis(5);

  /** Says what is full, or null if there is room. */
  public interface Space {
    @Nullable String shortage() throws IOException;

    /** Whether there is known to be room, without asking the disk. */
    boolean hasKnownRoom();
  }

  private final Space space;
  private final BooleanSupplier behind;
  private volatile boolean stopping;

  /** {@code behind} says that the next stage has more waiting than it should. */
  public AdmissionControl(Space space, BooleanSupplier behind) {
    this.space = space;
    this.behind = behind;
  }

  public void stopAdmitting() {
    stopping = true;
  }

  /** Touches no disk, so an event loop may call it. */
  void checkOpen() {
    if (stopping) {
      throw new Refusal(Reason.SHUTDOWN, "the gateway is shutting down");
    }
  }

  /** Whether spans are sure to be accepted now. This too touches no disk. */
  boolean admitsAtOnce() {
    return !stopping && space.hasKnownRoom() && !behind.getAsBoolean();
  }

  /** Refuses unless spans would be accepted now. */
  public void check() throws IOException {
    checkOpen();
    String shortage = space.shortage();
    if (shortage != null) {
      throw new Refusal(Reason.STORAGE, shortage);
    }
    if (behind.getAsBoolean()) {
      throw new Refusal(Reason.OVERLOADED, "spans arrive faster than they are assembled");
    }
  }

  /** This does the same, but sits out a short burst: SDKs give up after a few refusals. */
  void awaitAdmission() throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (behind.getAsBoolean() && !stopping && System.nanoTime() < deadline) {
      LockSupport.parkNanos(RECHECK.toNanos());
    }
    check();
  }
}
