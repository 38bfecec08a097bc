package dev.turngate.dialect;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a user's own spans mean. In the two lists of keys, {@link #DEFAULT} stands for all that the
 * dialects know.
 *
 * @param metadataKeys attributes, or prefixes that end in {@code *}
 */
public record Conventions(
    List<String> sessionKeys,
    List<String> metadataKeys,
    List<TypeRule> types,
    List<ServerRule> servers) {
  public static final String DEFAULT = "default";
  public static final Conventions DEFAULTS =
      new Conventions(List.of(DEFAULT), List.of(DEFAULT), List.of(), List.of());

  /** Types the spans that meet every condition that is given. */
  public record TypeRule(
      @Nullable Glob name, @Nullable String attribute, @Nullable Glob value, SpanType type) {}

  /** Labels the tools that meet every condition that is given. */
  public record ServerRule(@Nullable Glob tool, @Nullable Glob address, String label) {}
}
