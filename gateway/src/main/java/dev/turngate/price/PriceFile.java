package dev.turngate.price;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Prices in the format of LiteLLM's {@code model_prices_and_context_window.json}, in US dollars.
 */
public record PriceFile(Map<String, Tariff> byKey) {
  public static final PriceFile NONE = new PriceFile(Map.of());

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern INPUT =
      Pattern.compile(
          "input_cost_per_token((?:_above_(\\d{1,6})k_tokens)?(?:_(priority|flex|batches))?)");

  /** LiteLLM puts these makers before their own models' names, and their SDKs do not. */
  private static final Pattern MAKER = Pattern.compile("^(gemini|mistral|deepseek|xai)/");

  /** The exception's message is for the user. */
  public static PriceFile read(Path file) throws IOException {
    Map<String, Tariff> tariffs = new HashMap<>();
    try (JsonParser in = JSON.createParser(file.toFile())) {
      in.nextToken();
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        in.nextToken();
        Tariff tariff = tariff(name, JSON.readTree(in));
        if (!tariff.rates().isEmpty()) {
          tariffs.put(ModelNames.key(name), tariff);
          tariffs.putIfAbsent(ModelNames.key(MAKER.matcher(name).replaceFirst("")), tariff);
        }
      }
    } catch (JsonProcessingException e) {
      throw new IOException(
          "line "
              + (e.getLocation() == null ? 1 : e.getLocation().getLineNr())
              + " is not valid JSON",
          e);
    }
    if (tariffs.isEmpty()) {
      throw new IOException("it has no model with input_cost_per_token");
    }
    return new PriceFile(tariffs);
  }

  private static Tariff tariff(String name, JsonNode model) throws IOException {
    var rates = new ArrayList<Tariff.Rates>();
    for (var member : model.properties()) {
      Matcher input = INPUT.matcher(member.getKey());
      if (input.matches() && !member.getValue().isNull()) {
        String suffix = input.group(1);
        rates.add(
            new Tariff.Rates(
                Objects.requireNonNullElse(input.group(3), Tariff.STANDARD)
                    .replace("batches", "batch"),
                input.group(2) == null ? 0 : Long.parseLong(input.group(2)) * 1000,
                rate(name, model, member.getKey()),
                rate(name, model, "cache_read_input_token_cost" + suffix),
                rate(name, model, "cache_creation_input_token_cost" + suffix),
                rate(name, model, "cache_creation_input_token_cost_above_1hr" + suffix),
                rate(name, model, "output_cost_per_token" + suffix)));
      }
    }
    return new Tariff(rates);
  }

  private static double rate(String name, JsonNode model, String key) throws IOException {
    if (!model.hasNonNull(key)) {
      return -1;
    }
    double perToken = model.get(key).asDouble(-1);
    if (!(perToken >= 0)) {
      throw new IOException(key + " of " + name + " is not a price");
    }
    return perToken * 1e6;
  }

  /** Returns null for a model that the file lacks. */
  public @Nullable Tariff find(String provider, String model) {
    return Stream.concat(
            Stream.of(ModelNames.key(provider + "/" + model)), ModelNames.keys(model).stream())
        .map(byKey::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
