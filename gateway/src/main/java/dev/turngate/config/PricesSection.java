package dev.turngate.config;

import dev.turngate.dialect.Glob;
import dev.turngate.dialect.PriceSettings;
import dev.turngate.price.Price;
import dev.turngate.price.PriceFile;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;

/** Reads {@code prices} and {@code pricing}. */
final class PricesSection {
  private static final String DOLLARS = "USD";

  private PricesSection() {}

  static PriceSettings read(Setting prices, Setting pricing) {
    Setting file = pricing.allow("currency", "file").get("file");
    boolean inDollars =
        !pricing.get("currency").isListed()
            || pricing
                .get("currency")
                .<String>as(
                    text -> text.matches("[A-Za-z]{3}") ? text : null,
                    "a currency's three letters, such as USD or EUR")
                .equalsIgnoreCase(DOLLARS);
    if (file.isListed() && !inDollars) {
      throw file.error("LiteLLM's format is in US dollars, so the currency must be " + DOLLARS);
    }
    return new PriceSettings(
        prices.entries().entrySet().stream()
            .sorted(Comparator.comparing(model -> model.getKey().contains("*")))
            .map(model -> new PriceSettings.Rule(Glob.of(model.getKey()), price(model.getValue())))
            .toList(),
        file.isListed() ? file(file) : PriceFile.NONE,
        inDollars);
  }

  private static PriceFile file(Setting setting) {
    Path file = Values.readableFile(setting);
    try {
      return PriceFile.read(file);
    } catch (IOException e) {
      throw setting.error(file + " is not a price file in LiteLLM's format: " + e.getMessage());
    }
  }

  private static Price price(Setting model) {
    model.allow("input", "cached_input", "cache_write", "output");
    if (!model.get("input").hasValue() || !model.get("output").hasValue()) {
      throw model.error("needs input and output, each the price of a million tokens");
    }
    return new Price(
        rate(model.get("input")),
        rate(model.get("cached_input")),
        rate(model.get("cache_write")),
        rate(model.get("output")),
        false);
  }

  private static double rate(Setting rate) {
    return rate.hasValue()
        ? rate.as(
            text -> text.matches("\\d{1,9}(\\.\\d*)?|\\.\\d+") ? Double.valueOf(text) : null,
            "the price of a million tokens as a plain number, such as 1.25")
        : -1;
  }
}
