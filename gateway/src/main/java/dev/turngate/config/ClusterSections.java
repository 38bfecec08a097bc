package dev.turngate.config;

import dev.turngate.kafka.KafkaSettings;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import dev.turngate.store.StoreSettings;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads {@code journal.kafka} and {@code roles}. */
final class ClusterSections {
  private ClusterSections() {}

  static @Nullable KafkaSettings kafka(Setting section) {
    if (!section.isListed()) {
      return null;
    }
    Setting brokers = section.allow("brokers", "prefix", "partitions", "properties").get("brokers");
    List<String> addresses =
        Values.texts(
            brokers,
            "[^\\s/,]+:\\d{1,5}(, *[^\\s/,]+:\\d{1,5})*",
            "a host and a port, such as kafka-1:9092");
    if (addresses.isEmpty()) {
      throw brokers.error("needs at least one host and port, as in [kafka-1:9092]");
    }
    Map<String, String> properties = new HashMap<>();
    section
        .get("properties")
        .entries()
        .forEach(
            (name, value) -> {
              if (KafkaSettings.RESERVED.contains(name)) {
                throw value.error("is set by the gateway, since durability rests on it");
              }
              properties.put(name, value.text());
            });
    Setting prefix = section.get("prefix");
    return new KafkaSettings(
        addresses,
        prefix.hasValue()
            ? prefix.as(
                text -> text.matches("[\\w.-]{1,100}") ? text : null, "letters, digits, _ . and -")
            : "turngate",
        Values.integer(section.get("partitions"), 6, 1, 1000),
        properties);
  }

  static Set<Role> roles(Setting root, List<ExporterConfig> exporters) {
    boolean cluster = root.get("journal").get("kafka").isListed();
    Setting list = root.get("roles");
    Set<Role> all = EnumSet.allOf(Role.class);
    Set<Role> roles =
        list.isListed()
            ? list.items().stream()
                .map(each -> Values.choice(each, Role.class))
                .collect(Collectors.toSet())
            : all;
    if (roles.isEmpty() || (!cluster && !roles.equals(all))) {
      throw list.error(
          cluster
              ? "needs at least one of receive, assemble, export, api"
              : "can be shared out only with journal.kafka");
    }
    if (cluster
        && exporters.stream()
            .anyMatch(
                each -> each.settings() instanceof StoreSettings store && store.url() == null)) {
      throw root.get("journal")
          .get("kafka")
          .error(
              "needs exporters.sessions.url, or no sessions exporter: in a file, each node would have only some of the turns");
    }
    return roles;
  }
}
