package dev.turngate.journal;

import java.time.Duration;

/**
 * A sync costs more than a small request does, so small groups in quick succession wait for
 * company. A lone sender that waits for each answer would gain nothing, and is soon spared.
 */
final class SyncPacer {
  static final Duration SMALL_SYNC_INTERVAL = Duration.ofMillis(3);
  static final int SMALL_BYTES = 32 << 10;
  private static final int MAX_WAITS_IN_VAIN = 3;
  private static final int GROUPS_WITHOUT_WAIT = 100;

  private int waitsInVain;
  private int groupsUntilWait;

  /** Returns how many nanoseconds a group of this size should wait before its sync, or 0. */
  long waitNanos(long bytes, long nanosSinceSync) {
    long left = SMALL_SYNC_INTERVAL.toNanos() - nanosSinceSync;
    return left > 0 && bytes < SMALL_BYTES && --groupsUntilWait <= 0 ? left : 0;
  }

  /** Notes how many appends the group had after its wait. */
  void waited(int appends) {
    waitsInVain = appends > 1 ? 0 : waitsInVain + 1;
    groupsUntilWait = waitsInVain < MAX_WAITS_IN_VAIN ? 0 : GROUPS_WITHOUT_WAIT;
  }
}
