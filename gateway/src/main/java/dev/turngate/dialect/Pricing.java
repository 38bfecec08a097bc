package dev.turngate.dialect;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Text;
import dev.turngate.price.ListPrices;
import dev.turngate.price.Price;
import dev.turngate.price.Tariff;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the price of a span's tokens. Any thread may use it. */
final class Pricing {
  private static final Key[] ANSWERED_BY =
      Key.all("", "gen_ai.response.model", "ai.response.model");

  /** The tier that served a call comes before the one that was asked for. */
  private static final Key[] TIER =
      Key.all(
          "",
          "openai.response.service_tier",
          "gen_ai.openai.response.service_tier",
          "gen_ai.response.service_tier",
          "anthropic.response.service_tier",
          "llm.openai.service_tier",
          "openai.request.service_tier",
          "gen_ai.openai.request.service_tier");

  private static final Key HOUR_WRITES =
      Key.of("anthropic.usage.cache_creation.ephemeral_1h_input_tokens");
  private static final Key PROVIDER_METADATA = Key.of("ai.response.providerMetadata");
  private static final Key[] USAGE_OBJECTS =
      Key.all(
          "",
          "langfuse.observation.usage_details",
          "langsmith.metadata.usage_metadata",
          "metadata.usage_object",
          PROVIDER_METADATA.toString());
  private static final Pattern HOUR_WRITES_IN_OBJECT =
      Pattern.compile("ephemeral_1h_input_tokens[\"']: ?(\\d{1,12})");

  private record Model(String provider, String name) {}

  /** The prices that each source has for a model. */
  private record Found(@Nullable Price own, @Nullable Tariff inFile, @Nullable Tariff listed) {
    static final Found NOTHING = new Found(null, null, null);
  }

  private final PriceSettings settings;
  private final LoadingCache<Model, Found> found =
      Caffeine.newBuilder().maximumSize(2000).executor(Runnable::run).build(this::find);

  Pricing(PriceSettings settings) {
    this.settings = settings;
  }

  private Found find(Model model) {
    return new Found(
        settings.rules().stream()
            .filter(rule -> rule.model().matches(model.name()))
            .map(PriceSettings.Rule::price)
            .findFirst()
            .orElse(null),
        settings.file().find(model.provider(), model.name()),
        ListPrices.find(model.provider(), model.name()));
  }

  private Found find(Reading span, @Nullable String model) {
    return model == null
        ? Found.NOTHING
        : found.get(
            new Model(
                Text.head(Objects.requireNonNullElse(span.get(Fact.PROVIDER), ""), 64),
                Text.head(model, 256)));
  }

  /**
   * A router is asked under an alias, so the model that answered counts. Only the user's own price
   * for the alias stands in for it.
   */
  @Nullable Price of(Reading span) {
    Found asked = find(span, span.get(Fact.MODEL));
    Found answered = asked;
    for (int i = 0; i < ANSWERED_BY.length && span.isStep(); i++) {
      String model = span.text(ANSWERED_BY[i]);
      answered = model == null ? answered : find(span, model);
    }
    Price own = answered.own() == null ? asked.own() : answered.own();
    if (own != null || !settings.inDollars()) {
      return own == null && span.isStep() ? Price.WITHHELD : own;
    }
    Tariff inFile =
        answered.inFile() == null && answered.listed() == null ? asked.inFile() : answered.inFile();
    Tariff tariff = inFile == null ? answered.listed() : inFile;
    // An agent's tokens are those of many calls, so they do not show a long context.
    Tariff.Rates rates =
        tariff == null
            ? null
            : tariff.ratesFor(tier(span), span.is(SpanType.GENERATION) ? span.usage().input() : 0);
    return rates == null ? null : rates.price(hourShare(span), inFile == null);
  }

  private static String tier(Reading span) {
    String tier = null;
    for (int i = 0; i < TIER.length && tier == null; i++) {
      tier = span.text(TIER[i]);
    }
    if (tier == null && span.attributes().has(PROVIDER_METADATA)) {
      tier =
          Json.members(span.utf8(PROVIDER_METADATA), "openai")
              .at("/openai/serviceTier")
              .textValue();
    }
    return tier == null
        ? Tariff.STANDARD
        : switch (tier) {
          case "priority", "fast" -> "priority";
          case "flex", "batch" -> tier;
          default -> Tariff.STANDARD;
        };
  }

  /**
   * Returns how much of what the call wrote to Anthropic's cache lasts an hour, which costs more.
   */
  private static double hourShare(Reading span) {
    long written = span.usage().cacheWrite();
    if (written <= 0) {
      return 0;
    }
    long forAnHour = span.attributes().count(HOUR_WRITES);
    for (int i = 0; i < USAGE_OBJECTS.length && forAnHour < 0; i++) {
      Matcher count = HOUR_WRITES_IN_OBJECT.matcher(span.utf8(USAGE_OBJECTS[i]).text());
      forAnHour = count.find() ? Long.parseLong(count.group(1)) : -1;
    }
    return Math.min(1, (double) forAnHour / written);
  }
}
