package dev.turngate.gateway;

import java.io.IOException;
import java.time.Clock;
import java.time.Duration;

/** The part of the disk that must stay free, and what is known of the room above it. */
final class DiskFloor {
  /** With this much over the floor, the disk is taken to have room for {@link #AMPLE_FOR}. */
  static final long AMPLE_BYTES = 2L << 30;

  static final Duration AMPLE_FOR = Duration.ofSeconds(2);

  /** Asks the disk how many bytes are free. */
  interface FreeSpace {
    long bytes() throws IOException;
  }

  final long bytes;
  final FreeSpace free;
  private final Clock clock;
  private volatile long ampleUntilMillis = Long.MIN_VALUE;

  DiskFloor(long bytes, FreeSpace free, Clock clock) {
    this.bytes = bytes;
    this.free = free;
    this.clock = clock;
  }

  /** Asks the disk, and returns how many bytes are free above the floor. */
  long measure() throws IOException {
    long room = free.bytes() - bytes;
    ampleUntilMillis = room > AMPLE_BYTES ? clock.millis() + AMPLE_FOR.toMillis() : Long.MIN_VALUE;
    return room;
  }

  /** Whether a recent measurement has shown plenty of room. This does not ask the disk. */
  boolean hasAmpleRoom() {
    return clock.millis() < ampleUntilMillis;
  }

  boolean isReached() throws IOException {
    return !hasAmpleRoom() && measure() < 0;
  }
}
