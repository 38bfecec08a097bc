package dev.turngate.turn;

import dev.turngate.dialect.Usage;
import dev.turngate.price.Price;
import org.jspecify.annotations.Nullable;

/**
 * What some calls cost.
 *
 * @param nanos billionths of the currency; negative if no part is known
 * @param partial whether some part is missing, for want of a price or of usage
 */
public record Cost(long nanos, boolean partial) {
  public static final Cost NONE = new Cost(-1, false);
  static final Cost MISSING = new Cost(-1, true);

  /** This is more than any call costs, and little enough that sums cannot overflow. */
  private static final double MAX_NANOS = 1e13;

  static Cost of(Usage usage, @Nullable Price price) {
    if (price == null) {
      return MISSING;
    }
    long cached = Math.max(0, usage.cacheRead());
    long written = Math.max(0, usage.cacheWrite());
    return of(usage.input() < 0 ? -1 : Math.max(0, usage.input() - cached - written), price.input())
        .plus(cached == 0 ? NONE : of(cached, price.cachedInput()))
        .plus(written == 0 ? NONE : of(written, price.cacheWrite()))
        .plus(of(usage.output(), price.output()));
  }

  private static Cost of(long tokens, double perMillion) {
    double nanos = tokens * perMillion * 1000;
    return tokens < 0 || perMillion < 0 || nanos > MAX_NANOS
        ? MISSING
        : new Cost(Math.round(nanos), false);
  }

  public Cost plus(Cost that) {
    return equals(NONE)
        ? that
        : that.equals(NONE)
            ? this
            : new Cost(Usage.add(nanos, that.nanos), partial || that.partial);
  }

  /** Returns the amount in the price table's currency, or null if it is unknown. */
  public @Nullable Double amount() {
    return nanos < 0 ? null : nanos / 1e9;
  }
}
