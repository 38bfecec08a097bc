package dev.turngate.config;

import dev.turngate.privacy.Privacy;
import dev.turngate.privacy.Secrets;
import dev.turngate.route.Condition;
import dev.turngate.route.Route;
import dev.turngate.route.Sample;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.util.List;
import java.util.TreeSet;

/** Reads {@code routes}. */
final class RoutesSection {
  /** What becomes of prompts, results and all else that is not structure. */
  private enum Content {
    KEEP,
    DROP
  }

  /** How much of the conversation so far each model call carries. */
  private enum History {
    ALL,
    NEW
  }

  private RoutesSection() {}

  static List<Route> read(Setting section, List<String> exporters) {
    if (!section.isListed()) {
      return List.of(new Route(null, null, Privacy.NONE, exporters));
    }
    if (section.items().isEmpty()) {
      throw section.error("lists no route; leave the section out to send everything everywhere");
    }
    return section.items().stream().map(route -> route(route, exporters)).toList();
  }

  private static Route route(Setting route, List<String> exporters) {
    Setting to =
        route
            .allow("to", "when", "sample", "content", "keep", "redact", "max_value_size", "history")
            .get("to");
    String known = "one of the exporters: " + String.join(", ", exporters);
    if (to.items().isEmpty()) {
      throw to.error("needs at least " + known);
    }
    // A key that is given without a value must not quietly mean that everything goes out.
    route.entries().values().stream().filter(each -> !each.hasValue()).forEach(Setting::text);
    return new Route(
        route.get("when").isListed() ? route.get("when").compiled(Condition::new) : null,
        route.get("sample").isListed() ? sample(route.get("sample")) : null,
        privacy(route),
        to.items().stream()
            .map(name -> name.<String>as(text -> exporters.contains(text) ? text : null, known))
            .toList());
  }

  private static Sample sample(Setting sample) {
    if (!sample.isMap()) {
      throw sample.error("expected {percent: 5, by: session}, or by: turn");
    }
    double percent =
        sample
            .allow("percent", "by")
            .get("percent")
            .as(
                text ->
                    text.matches("(100(\\.0+)?|\\d{1,2}(\\.\\d+)?) ?%?")
                        ? Double.valueOf(text.replace("%", ""))
                        : null,
                "a number from 0 to 100");
    return new Sample(percent, Values.choice(sample.get("by"), Sample.By.SESSION));
  }

  private static Privacy privacy(Setting route) {
    Setting redact = route.get("redact").allow("keys", "patterns", "builtin");
    if (redact.isListed()
        && redact.entries().values().stream().allMatch(list -> list.items().isEmpty())) {
      throw redact.error("masks nothing; give it keys, patterns or builtin");
    }
    long maxBytes = Values.bytes(route.get("max_value_size"), Long.MAX_VALUE);
    if (maxBytes < Privacy.LEAST_VALUE_BYTES) {
      throw route
          .get("max_value_size")
          .error("must be at least " + Privacy.LEAST_VALUE_BYTES + "B");
    }
    boolean drops = Values.choice(route.get("content"), Content.KEEP) == Content.DROP;
    if (route.get("keep").isListed() && !drops) {
      throw route.get("keep").error("has no effect without content: drop");
    }
    return new Privacy(
        drops,
        new TreeSet<>(Values.texts(route.get("keep"), "[^*]+", "an attribute's whole name")),
        new TreeSet<>(Values.texts(redact.get("keys"), ".+", "a name, in which * is any text")),
        new TreeSet<>(redact.get("patterns").items().stream().map(RoutesSection::pattern).toList()),
        new TreeSet<>(
            redact.get("builtin").items().stream()
                .map(each -> Values.choice(each, Secrets.class))
                .toList()),
        maxBytes,
        Values.choice(route.get("history"), History.ALL) == History.NEW);
  }

  /** The error does not quote the pattern, which may spell out a secret. */
  static String pattern(Setting setting) {
    try {
      if (com.google.re2j.Pattern.compile(setting.text()).matches("")) {
        throw setting.error("matches empty text, and so everywhere");
      }
      return setting.text();
    } catch (com.google.re2j.PatternSyntaxException e) {
      throw setting.error("not a pattern in RE2's syntax: " + e.getDescription());
    }
  }
}
