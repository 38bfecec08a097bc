package dev.turngate.journal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SyncPacerTest {
  private static final long INTERVAL = SyncPacer.SMALL_SYNC_INTERVAL.toNanos();

  private final SyncPacer pacer = new SyncPacer();

  /** Each sender waits for its answer, so a wait for more appends than senders runs in full. */
  private int fullWaitsAmong(int groups, int senders) {
    int fullWaits = 0;
    for (int i = 0; i < groups; i++) {
      int enough = pacer.enoughAppends();
      fullWaits += enough > senders ? 1 : 0;
      pacer.waited(Math.min(enough, senders));
    }
    return fullWaits;
  }

  @Test
  void smallGroup_waitsForTheRestOfTheInterval() {
    assertThat(SyncPacer.waitNanos(100, 1000)).isEqualTo(INTERVAL - 1000);
    assertThat(SyncPacer.waitNanos(100, INTERVAL + 1)).isZero();
    assertThat(SyncPacer.waitNanos(SyncPacer.SMALL_BYTES, 1000)).isZero();
  }

  @Test
  void sendersThatWaitForEachAnswer_shareASync_andSeldomWaitInFull() {
    for (int senders : new int[] {1, 4, 64, 2, 1}) {
      assertThat(fullWaitsAmong(900, senders)).isEqualTo(9);
      fullWaitsAmong(10, senders);
      assertThat(pacer.enoughAppends()).isEqualTo(senders);
      fullWaitsAmong(SyncPacer.WAITS_IN_CYCLE - 10, senders);
    }
  }

  @Test
  void oneQuietMoment_doesNotEndTheSharing() {
    pacer.waited(1);
    pacer.waited(5);
    pacer.waited(1);
    assertThat(pacer.enoughAppends()).isEqualTo(5);
  }
}
