package dev.turngate.price;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The providers' list prices that ship with the gateway, in US dollars. */
public final class ListPrices {
  private static final Set<String> SELF_HOSTED = Set.of("ollama", "vllm", "lm_studio", "lmstudio");
  private static final Map<String, Tariff> BY_KEY = read();

  private ListPrices() {}

  private static Map<String, Tariff> read() {
    Map<String, Tariff> tariffs = new HashMap<>();
    try {
      for (String line :
          Resources.readLines(Resources.getResource(ListPrices.class, "list.txt"), UTF_8)) {
        if (!line.isEmpty() && !line.startsWith("#")) {
          List<String> cells = Splitter.on(' ').omitEmptyStrings().splitToList(line);
          double[] rates =
              cells.subList(3, 8).stream()
                  .mapToDouble(cell -> cell.equals("-") ? -1 : Double.parseDouble(cell))
                  .toArray();
          tariffs
              .computeIfAbsent(ModelNames.key(cells.get(0)), first -> new Tariff(new ArrayList<>()))
              .rates()
              .add(
                  new Tariff.Rates(
                      cells.get(1),
                      Long.parseLong(cells.get(2)),
                      rates[0],
                      rates[1],
                      rates[2],
                      rates[3],
                      rates[4]));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return tariffs;
  }

  /** Returns null for a model that is not on the list. */
  public static @Nullable Tariff find(String provider, String model) {
    return SELF_HOSTED.contains(provider.toLowerCase(Locale.ROOT))
        ? null
        : ModelNames.keys(model).stream()
            .map(BY_KEY::get)
            .filter(Objects::nonNull)
            .findFirst()
            .map(tariff -> tariff.times(ModelNames.surcharge(model)))
            .orElse(null);
  }
}
