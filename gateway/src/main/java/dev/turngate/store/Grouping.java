package dev.turngate.store;

import java.time.ZoneId;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the rows of a report stand for. */
public sealed interface Grouping {
  String METADATA_PREFIX = "metadata.";

  /** Agents, models, tools or MCP servers. */
  record ByName(Dimension dimension) implements Grouping {}

  /** The days on which turns began. */
  record ByDay(ZoneId zone) implements Grouping {}

  /** The values of one key. The turns that lack it make a row without a name. */
  record ByMetadata(String key) implements Grouping {}

  /** Returns null if the API has no such grouping. */
  static @Nullable Grouping parse(String by, ZoneId zone) {
    if (by.startsWith(METADATA_PREFIX) && !by.equals(METADATA_PREFIX)) {
      return new ByMetadata(by.substring(METADATA_PREFIX.length()));
    }
    return by.equals("day")
        ? new ByDay(zone)
        : Stream.of(Dimension.values())
            .filter(each -> each.label().equals(by))
            .findFirst()
            .map(ByName::new)
            .orElse(null);
  }
}
