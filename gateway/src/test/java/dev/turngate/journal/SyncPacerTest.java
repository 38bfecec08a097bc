package dev.turngate.journal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SyncPacerTest {
  private static final long INTERVAL = SyncPacer.SMALL_SYNC_INTERVAL.toNanos();

  private final SyncPacer pacer = new SyncPacer();

  private int waitsAmong(int groups, int appendsEach) {
    int waits = 0;
    for (int i = 0; i < groups; i++) {
      if (pacer.waitNanos(100, 0) > 0) {
        pacer.waited(appendsEach);
        waits++;
      }
    }
    return waits;
  }

  @Test
  void smallGroup_waitsForTheRestOfTheInterval() {
    assertThat(pacer.waitNanos(100, 1000)).isEqualTo(INTERVAL - 1000);
    assertThat(pacer.waitNanos(100, INTERVAL + 1)).isZero();
    assertThat(pacer.waitNanos(SyncPacer.SMALL_BYTES, 1000)).isZero();
  }

  @Test
  void loneSender_seldomWaits_untilOthersJoinIt() {
    assertThat(waitsAmong(1000, 1)).isBetween(10, 13);
    assertThat(waitsAmong(1000, 2)).isGreaterThan(900);
  }
}
