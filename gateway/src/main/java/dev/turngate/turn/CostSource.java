package dev.turngate.turn;

import java.util.Locale;

/** Where a cost is from, in the order of precedence. */
public enum CostSource {
  /** The user's own price, from the configuration or a price file. */
  CONFIGURED,
  /** The span said what it cost. */
  REPORTED,
  /** The provider's list price. */
  LIST;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
