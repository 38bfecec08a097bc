package dev.turngate.assemble;

import java.time.Duration;

/**
 * When turns close, and what they may cost.
 *
 * @param maxPause how long a stalled turn is remembered
 * @param memoryBytes for the spans of open turns; what does not fit is read back from disk
 * @param maxTurns how many open turns are indexed, and how many closed ones remembered
 */
public record TurnSettings(
    Duration grace,
    Duration idleTimeout,
    Duration lateWindow,
    Duration maxPause,
    long memoryBytes,
    int maxTurns) {

  /**
   * An index entry takes a few hundred bytes, so both indexes stay within a quarter of the heap.
   */
  public static int maxTurnsFor(long heapBytes) {
    return (int) Math.min(heapBytes / 2048, Integer.MAX_VALUE);
  }

  /** Returns the settings for one of so many partitions. */
  public TurnSettings share(int partitions) {
    return new TurnSettings(
        grace, idleTimeout, lateWindow, maxPause, memoryBytes, Math.max(1, maxTurns / partitions));
  }
}
