package dev.turngate.store;

import java.time.Duration;

/** How long turns stay after they were stored, and how large the store may grow. */
public record Retention(Duration maxAge, long maxBytes) {
  public static final Retention FOREVER =
      new Retention(Duration.ofMillis(Long.MAX_VALUE), Long.MAX_VALUE);
}
