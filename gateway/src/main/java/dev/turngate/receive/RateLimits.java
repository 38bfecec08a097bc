package dev.turngate.receive;

import dev.turngate.access.TokenBucket;
import dev.turngate.http.Refusal;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The projects' rate limits. A request's size is known only once it is decoded, so the next one
 * pays for it.
 */
final class RateLimits {
  /** SDKs send a batch every five seconds, so a project may use twice that much at once. */
  private static final int BURST_SECONDS = 10;

  private final Map<String, Integer> perSecond;
  private final Map<String, TokenBucket> buckets = new HashMap<>();

  /** A project whose limit is the same as in {@code before} keeps what it has used. */
  RateLimits(Map<String, Integer> perSecond, @Nullable RateLimits before, Clock clock) {
    this.perSecond = perSecond;
    perSecond.forEach(
        (project, rate) ->
            buckets.put(
                project,
                before != null && rate.equals(before.perSecond.get(project))
                    ? Objects.requireNonNull(before.buckets.get(project))
                    : new TokenBucket(rate, (double) rate * BURST_SECONDS, clock)));
  }

  void check(String project) {
    TokenBucket bucket = buckets.get(project);
    long seconds = bucket == null ? 0 : bucket.secondsToWait();
    if (seconds > 0) {
      throw Refusal.rateLimited(
          "the project is over its limit of " + perSecond.get(project) + " spans a second",
          seconds);
    }
  }

  void charge(String project, int items) {
    Optional.ofNullable(buckets.get(project)).ifPresent(bucket -> bucket.take(items));
  }
}
