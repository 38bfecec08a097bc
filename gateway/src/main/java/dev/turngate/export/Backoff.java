package dev.turngate.export;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Waits that double from {@code initial} up to {@code max}, each spread by half either way. */
public record Backoff(Duration initial, Duration max) {
  public static final Backoff DEFAULT = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(30));

  Duration after(int failures) {
    double chance = ThreadLocalRandom.current().nextDouble();
    double millis = initial.toMillis() * Math.pow(2, failures - 1);
    return Duration.ofMillis((long) (Math.min(millis, (double) max.toMillis()) * (0.5 + chance)));
  }
}
