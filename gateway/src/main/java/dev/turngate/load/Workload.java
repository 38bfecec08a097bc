package dev.turngate.load;

import dev.turngate.otlp.Slice;
import java.util.SplittableRandom;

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

  /** Makes up turns. {@code turnsAtOnce} is how many short turns share a request. */
  static Workload of(Kind kind, int turnsAtOnce) {
    return kind == Kind.LONG
        ? new LongSessions(new SplittableRandom())
        : new ShortTurns(kind, turnsAtOnce);
  }

  Slice next();

  /** Returns how many spans the latest request had. */
  int spansPerRequest();

  boolean isBetweenTurns();

  /** Makes the next requests small and many, or full again. Call it between turns. */
  void beSmall(boolean small);
}
