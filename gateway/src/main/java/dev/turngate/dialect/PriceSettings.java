package dev.turngate.dialect;

import dev.turngate.price.Price;
import dev.turngate.price.PriceFile;
import java.util.List;

/**
 * The user's prices.
 *
 * @param rules the first whose pattern matches a model counts
 * @param inDollars whether they are in US dollars, as the list and the costs that spans report are
 */
public record PriceSettings(List<Rule> rules, PriceFile file, boolean inDollars) {
  public static final PriceSettings DEFAULTS = new PriceSettings(List.of(), PriceFile.NONE, true);

  /** The price of the models that match a pattern. */
  public record Rule(Glob model, Price price) {}
}
