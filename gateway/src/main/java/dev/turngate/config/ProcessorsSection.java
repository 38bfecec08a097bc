package dev.turngate.config;

import dev.turngate.otlp.Slice;
import dev.turngate.otlp.Text;
import dev.turngate.process.Action;
import dev.turngate.process.Filter;
import dev.turngate.process.Processor;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import io.opentelemetry.proto.common.v1.AnyValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads {@code processors}. */
final class ProcessorsSection {
  /** These are the Collector's processors that have something else in their place. */
  private static final Map<String, String> REPLACED =
      Map.of(
          "batch", "is not needed: every exporter batches whole turns by itself. Remove it",
          "memory_limiter",
              "is not needed: spans wait on disk, and memory follows the heap's size. Remove it, and set -Xmx or journal.max_size",
          "groupbytrace", "is not needed: spans are always gathered into turns. Remove it",
          "tail_sampling", "is done by routes, with when and sample",
          "probabilistic_sampler", "is done by routes, as in sample: {percent: 10, by: session}",
          "redaction", "is done by routes, with redact or content: drop");

  private ProcessorsSection() {}

  static Map<String, Processor> read(Setting section) {
    Map<String, Processor> processors = new LinkedHashMap<>();
    section
        .entries()
        .forEach(
            (name, setting) -> processors.put(name, processor(name.split("/", 2)[0], setting)));
    return processors;
  }

  private static Processor processor(String type, Setting setting) {
    return switch (type) {
      case "filter" -> filter(setting);
      case "resource" ->
          Processor.ofResource(actions(setting.allow("attributes").get("attributes")));
      case "attributes" -> Processor.ofAttributes(actions(setting.allow("actions").get("actions")));
      default ->
          throw setting.error(
              REPLACED.getOrDefault(
                  type, "unknown processor type; allowed: filter, resource, attributes"));
    };
  }

  private static Processor filter(Setting filter) {
    for (String key : List.of("traces", "trace_conditions", "spans", "error_mode")) {
      filter.refuse(
          key,
          "a filter has one condition in CEL, as in drop: 'span.attributes[\"http.route\"] == \"/healthz\"'");
    }
    return filter.allow("drop").get("drop").compiled(Filter::new);
  }

  private static List<Action> actions(Setting list) {
    if (list.items().isEmpty()) {
      throw list.error("needs at least one action, as in [{key: user.email, action: hash}]");
    }
    return list.items().stream().map(ProcessorsSection::action).toList();
  }

  private static Action action(Setting action) {
    Action.Kind kind = Values.choice(action.get("action"), Action.Kind.class);
    Setting key = action.get("key");
    if (kind == Action.Kind.DELETE || kind == Action.Kind.HASH) {
      Setting pattern = action.allow("action", "key", "pattern").get("pattern");
      return new Action(
          kind,
          key.isListed() || !pattern.isListed() ? key.text() : null,
          pattern.isListed()
              ? com.google.re2j.Pattern.compile(RoutesSection.pattern(pattern))
              : null,
          null,
          null);
    }
    Setting from = action.allow("action", "key", "value", "from_attribute").get("from_attribute");
    if (from.isListed() == action.get("value").isListed()) {
      throw action.error("needs either value or from_attribute");
    }
    return new Action(
        kind,
        key.text(),
        null,
        from.isListed() ? null : value(action.get("value")),
        from.isListed() ? from.text() : null);
  }

  /** A number or a flag keeps its type, unless it is in quotes. */
  private static Slice value(Setting setting) {
    String text = setting.text();
    String plain = setting.isQuoted() ? "" : text;
    var value = AnyValue.newBuilder();
    if (plain.matches("true|false")) {
      value.setBoolValue(Boolean.parseBoolean(text));
    } else if (plain.matches("0|-?[1-9]\\d{0,17}")) {
      value.setIntValue(Long.parseLong(text));
    } else if (plain.matches("-?\\d{1,15}\\.\\d+")) {
      value.setDoubleValue(Double.parseDouble(text));
    } else {
      value.setStringValue(Text.clean(text));
    }
    return Slice.of(value.build().toByteArray());
  }
}
