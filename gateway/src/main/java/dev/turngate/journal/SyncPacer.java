package dev.turngate.journal;

import java.time.Duration;

/**
 * A sync costs more than a small request does, so small groups in quick succession wait for more
 * requests. Senders that wait for each answer have no more to send, so a wait ends once the group
 * is as large as any recent one. A few waits run in full, to find that size.
 */
final class SyncPacer {
  static final Duration SMALL_SYNC_INTERVAL = Duration.ofMillis(3);
  static final int SMALL_BYTES = 32 << 10;
  static final int WAITS_IN_CYCLE = 300;
  private static final int FULL_WAITS_IN_CYCLE = 3;

  private int waits;
  private int largestGroup;

  /** Returns how many nanoseconds a group of this size may wait before its sync, or 0. */
  static long waitNanos(long bytes, long nanosSinceSync) {
    long left = SMALL_SYNC_INTERVAL.toNanos() - nanosSinceSync;
    return left > 0 && bytes < SMALL_BYTES ? left : 0;
  }

  /** Returns how many appends end the next wait early. */
  int enoughAppends() {
    return waits < FULL_WAITS_IN_CYCLE ? Integer.MAX_VALUE : largestGroup;
  }

  /** Notes how many appends the group had after its wait. */
  void waited(int appends) {
    largestGroup = waits == 0 ? appends : Math.max(largestGroup, appends);
    waits = (waits + 1) % WAITS_IN_CYCLE;
  }
}
