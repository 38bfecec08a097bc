package dev.turngate.price;

import org.jspecify.annotations.Nullable;

/**
 * What a million tokens of each kind cost in one call. A rate is negative where it is not given.
 */
public record Price(
    double input, double cachedInput, double cacheWrite, double output, boolean isListed) {
  /** This price makes a cost unknown, whatever the span reports. */
  public static final Price WITHHELD = new Price(-1, -1, -1, -1, false);

  /**
   * Returns the price to use when two spans describe one call. The user's comes before the list's.
   */
  public static @Nullable Price better(@Nullable Price one, @Nullable Price other) {
    return one == null || (other != null && one.rank() < other.rank()) ? other : one;
  }

  private int rank() {
    return input < 0 ? 0 : isListed ? 1 : 2;
  }
}
