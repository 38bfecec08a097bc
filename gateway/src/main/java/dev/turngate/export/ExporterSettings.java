package dev.turngate.export;

import dev.turngate.normalize.Provider;
import dev.turngate.normalize.Providers;
import dev.turngate.otlp.Signal;
import dev.turngate.route.Subscription;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The checked settings of one exporter, from which it is opened. Implement it as a record: on a
 * reload, an exporter whose settings are equal keeps running.
 */
public interface ExporterSettings {
  Subscription subscription();

  /**
   * Throws if the destination can never work as it is set up, such as a file that cannot be
   * written.
   */
  Exporter open(ExporterContext context) throws IOException;

  /** Returns what no other exporter may use at the same time, if there is such a thing. */
  default @Nullable Claim claim() {
    return null;
  }

  /** {@code what} names the thing in an error, and two claims collide when they are equal. */
  record Claim(String what, Object identity) {}

  /** Refuses any key but these and the ones that every exporter has. */
  static Setting allow(Setting exporter, String... keys) {
    return exporter.allow(
        Stream.concat(Stream.of(keys), Stream.of("when_full")).toArray(String[]::new));
  }

  /**
   * Reads {@code signals}, {@code normalize} and {@code provider}, for an exporter that passes
   * spans on.
   */
  static Subscription.Forward forward(Setting exporter, boolean normalizesByDefault) {
    Setting named = exporter.get("provider");
    boolean normalizes = Values.flag(exporter.get("normalize"), normalizesByDefault);
    if (named.isListed() && !normalizes) {
      throw named.error("has no effect with normalize: false");
    }
    Provider provider =
        named.isListed()
            ? named.<Provider>as(
                name -> Providers.BY_NAME.get(name.toLowerCase(Locale.ROOT)),
                "one of " + String.join(", ", Providers.BY_NAME.keySet()))
            : Providers.ANY;
    Setting list = exporter.get("signals");
    if (list.isListed() && list.items().isEmpty()) {
      throw list.error("needs at least one of traces, logs, metrics");
    }
    return new Subscription.Forward(
        list.isListed()
            ? list.items().stream()
                .map(each -> Values.choice(each, Signal.class))
                .collect(Collectors.toSet())
            : Set.of(Signal.TRACES),
        normalizes ? provider : null,
        null);
  }
}
