package dev.turngate.load;

import dev.turngate.otlp.Slice;

/** Makes one sender's requests, with fresh ids. One thread owns it. */
public interface Workload {
  /** What is sent. */
  enum Kind {
    /** What real SDKs sent. The others are made up. */
    RECORDED,
    LEAN,
    /** Each call repeats the turn so far. */
    PROMPTS,
    /** Each call repeats a long session so far. */
    LONG
  }

  Slice next();

  /** Returns how many spans the latest request had. */
  int spansPerRequest();

  boolean isBetweenTurns();

  /** Makes the next requests small and many, or full again. Call it between turns. */
  void beSmall(boolean small);
}
