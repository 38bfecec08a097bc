package dev.turngate.config;

import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Glob;
import dev.turngate.dialect.SpanType;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code conventions}. */
final class ConventionsSection {
  private ConventionsSection() {}

  static Conventions read(Setting section, List<String> moreMetadata) {
    section.allow("session_keys", "metadata", "span_types", "mcp_servers");
    List<String> metadata =
        keys(
            section.get("metadata"),
            "[^*]+\\*?",
            "an attribute's name, a prefix and *, or default");
    return new Conventions(
        keys(section.get("session_keys"), "[^*]+", "an attribute's name, or default"),
        Stream.concat(metadata.stream(), moreMetadata.stream()).distinct().toList(),
        section.get("span_types").items().stream().map(ConventionsSection::typeRule).toList(),
        section.get("mcp_servers").items().stream().map(ConventionsSection::serverRule).toList());
  }

  private static List<String> keys(Setting list, String pattern, String expected) {
    return list.hasValue() ? Values.texts(list, pattern, expected) : List.of(Conventions.DEFAULT);
  }

  private static Conventions.TypeRule typeRule(Setting rule) {
    rule.allow("name", "attribute", "value", "type");
    Setting attribute = rule.get("attribute");
    if (!attribute.hasValue() && (!rule.get("name").hasValue() || rule.get("value").hasValue())) {
      throw rule.error("needs a name or an attribute to match; a value goes with an attribute");
    }
    if (!rule.get("type").hasValue()) {
      throw rule.error("needs a type: agent, generation, tool or other");
    }
    return new Conventions.TypeRule(
        glob(rule.get("name")),
        attribute.hasValue() ? attribute.text() : null,
        glob(rule.get("value")),
        Values.choice(rule.get("type"), SpanType.OTHER));
  }

  private static Conventions.ServerRule serverRule(Setting rule) {
    rule.allow("tool", "address", "label");
    if (!rule.get("tool").hasValue() && !rule.get("address").hasValue()) {
      throw rule.error("needs a tool or an address to match");
    }
    return new Conventions.ServerRule(
        glob(rule.get("tool")), glob(rule.get("address")), rule.get("label").text());
  }

  private static @Nullable Glob glob(Setting pattern) {
    return pattern.hasValue() ? Glob.of(pattern.text()) : null;
  }
}
