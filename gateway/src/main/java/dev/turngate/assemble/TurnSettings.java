package dev.turngate.assemble;

import java.time.Duration;

/**
 * When turns close, and what they may cost.
 *
 * @param memoryBytes for the spans of open turns; what does not fit is read back from disk
 * @param maxTurns how many open turns are indexed, and how many closed ones remembered
 */
public record TurnSettings(
    Duration grace, Duration idleTimeout, Duration lateWindow, long memoryBytes, int maxTurns) {

  /** Past any of these, what a turn has so far is released as a part. */
  static final int MAX_PART_BYTES = 32 << 20;

  static final int MAX_PART_SPANS = 100_000;
  private static final Duration MAX_PART_AGE = Duration.ofHours(1);

  /**
   * An index entry takes a few hundred bytes, so both indexes stay within a quarter of the heap.
   */
  public static int maxTurnsFor(long heapBytes) {
    return (int) Math.min(heapBytes / 2048, Integer.MAX_VALUE);
  }

  /** Returns the settings for one of so many partitions. */
  public TurnSettings share(int partitions) {
    return new TurnSettings(
        grace, idleTimeout, lateWindow, memoryBytes, Math.max(1, maxTurns / partitions));
  }

  long maxAgeMillis() {
    return Math.max(
        MAX_PART_AGE.toMillis(), 2 * Math.max(idleTimeout.toMillis(), grace.toMillis()));
  }
}
