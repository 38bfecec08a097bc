package dev.turngate.price;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** All prices of one model. */
public record Tariff(List<Rates> rates) {
  public static final String STANDARD = "standard";

  /**
   * What a million tokens cost in calls of one service tier with more than {@code aboveTokens} of
   * input.
   *
   * @param hourWrite for writing to a cache that lasts an hour
   */
  public record Rates(
      String tier,
      long aboveTokens,
      double input,
      double cachedInput,
      double cacheWrite,
      double hourWrite,
      double output) {
    /**
     * {@code hourShare} is how much of what the call wrote to a cache lasts an hour, from 0 to 1.
     */
    public Price price(double hourShare, boolean isListed) {
      boolean mixes = hourShare > 0 && hourWrite >= 0 && cacheWrite >= 0;
      return new Price(
          input,
          cachedInput,
          mixes ? cacheWrite + hourShare * (hourWrite - cacheWrite) : cacheWrite,
          output,
          isListed);
    }

    private Rates times(double factor) {
      return new Rates(
          tier,
          aboveTokens,
          input * factor,
          cachedInput * factor,
          cacheWrite * factor,
          hourWrite * factor,
          output * factor);
    }
  }

  /** Returns null if the model has no price in this tier. */
  public @Nullable Rates ratesFor(String tier, long inputTokens) {
    Rates found = null;
    for (Rates each : rates) {
      if (each.tier.equals(tier)
          && (each.aboveTokens == 0 || inputTokens > each.aboveTokens)
          && (found == null || each.aboveTokens > found.aboveTokens)) {
        found = each;
      }
    }
    return found;
  }

  Tariff times(double factor) {
    return new Tariff(rates.stream().map(each -> each.times(factor)).toList());
  }
}
