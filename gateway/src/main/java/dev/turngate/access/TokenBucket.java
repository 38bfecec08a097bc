package dev.turngate.access;

import java.time.Clock;

/**
 * A rate limit. It may be overdrawn, and then stays shut until the debt is paid. Any thread may use
 * it.
 */
public final class TokenBucket {
  private final double perSecond;
  private final double capacity;
  private final Clock clock;
  private double tokens;
  private long filledMillis;

  public TokenBucket(double perSecond, double capacity, Clock clock) {
    this.perSecond = perSecond;
    this.capacity = capacity;
    this.clock = clock;
    tokens = capacity;
    filledMillis = clock.millis();
  }

  public synchronized double available() {
    long now = clock.millis();
    tokens = Math.min(capacity, tokens + Math.max(0, now - filledMillis) * perSecond / 1000);
    filledMillis = now;
    return tokens;
  }

  public synchronized void take(double count) {
    tokens = available() - count;
  }

  /** Returns how many seconds pass until there is a token, which is 0 if there is one now. */
  public long secondsToWait() {
    return (long) Math.ceil(Math.max(0, 1 - available()) / perSecond);
  }
}
