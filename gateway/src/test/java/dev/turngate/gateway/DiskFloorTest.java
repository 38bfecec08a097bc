package dev.turngate.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.FakeClock;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DiskFloorTest {
  private static final long FLOOR = 1000;

  private final FakeClock clock = new FakeClock();
  private long free;
  private final DiskFloor floor = new DiskFloor(FLOOR, () -> free, clock);

  @Test
  void ampleRoom_isTakenOnTrustForAMoment_andNoLonger() throws IOException {
    assertThat(floor.hasAmpleRoom()).isFalse();
    free = FLOOR + DiskFloor.AMPLE_BYTES + 1;
    floor.measure();
    free = 0;
    assertThat(floor.isReached()).isFalse();
    clock.advance(DiskFloor.AMPLE_FOR);
    assertThat(floor.hasAmpleRoom()).isFalse();
    assertThat(floor.isReached()).isTrue();
  }

  @Test
  void clockSetBack_endsTheTrust() throws IOException {
    free = Long.MAX_VALUE;
    floor.measure();
    clock.advance(Duration.ofHours(-1));
    assertThat(floor.hasAmpleRoom()).isFalse();
  }

  @Test
  void littleRoom_isMeasuredEveryTime() throws IOException {
    free = FLOOR;
    assertThat(floor.isReached()).isFalse();
    assertThat(floor.hasAmpleRoom()).isFalse();
    free--;
    assertThat(floor.isReached()).isTrue();
  }
}
