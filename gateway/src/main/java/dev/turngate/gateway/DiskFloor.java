package dev.turngate.gateway;

import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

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

  /** When a measurement last showed ample room, or null if the last one did not. */
  private volatile @Nullable Instant ampleAt;

  DiskFloor(long bytes, FreeSpace free, Clock clock) {
    this.bytes = bytes;
    this.free = free;
    this.clock = clock;
  }

  /** Asks the disk, and returns how many bytes are free above the floor. */
  long measure() throws IOException {
    long room = free.bytes() - bytes;
    ampleAt = room > AMPLE_BYTES ? clock.instant() : null;
    return room;
  }

  /** Whether a recent measurement has shown plenty of room. This does not ask the disk. */
  boolean hasAmpleRoom() {
    Instant then = ampleAt;
    return then != null && Duration.between(then, clock.instant()).abs().compareTo(AMPLE_FOR) < 0;
  }

  boolean isReached() throws IOException {
    return !hasAmpleRoom() && measure() < 0;
  }
}
