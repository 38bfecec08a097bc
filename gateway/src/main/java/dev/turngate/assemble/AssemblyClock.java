package dev.turngate.assemble;

import java.time.Clock;

/**
 * The time that deadlines run on. While the assembler is behind, it is the arrival time of the
 * record being read, so falling behind splits no turn. It never goes back, even when the wall clock
 * does.
 */
final class AssemblyClock {
  private final Clock wall;
  private long wallMillis;

  /** How far the wall clock has been set back in all. */
  private long setBackMillis;

  private long nowMillis;

  AssemblyClock(Clock wall, long startMillis) {
    this.wall = wall;
    nowMillis = startMillis;
  }

  long nowMillis() {
    return nowMillis;
  }

  /** Reads the wall clock, once for each step. */
  void tick() {
    long before = wallMillis;
    wallMillis = wall.millis();
    setBackMillis += Math.max(0, before - wallMillis);
  }

  /**
   * Moves to a record's arrival time, but not past the present: another node's clock may be ahead.
   */
  void advanceTo(long arrivalMillis) {
    nowMillis = Math.max(nowMillis, Math.min(arrivalMillis, wallMillis) + setBackMillis);
  }

  /** Moves to the present, once every record has been read. */
  void catchUp() {
    advanceTo(wallMillis);
  }
}
