package dev.turngate.dialect;

import dev.turngate.otlp.Text;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers one span's session metadata, within the limits of the session API. */
final class Metadata {
  private static final int MAX_KEY_CHARS = 64;
  private static final int MAX_VALUE_CHARS = 512;

  /** Frameworks keep notes of their own among the user's. */
  private static final List<String> INTERNAL =
      List.of("ls_", "lc_", "langgraph_", "checkpoint_", "LANGSMITH_", "LANGCHAIN_", "__");

  private Map<String, String> pairs = Map.of();

  static boolean isInternal(String key) {
    return INTERNAL.stream().anyMatch(key::startsWith);
  }

  /** The first value for a key counts. */
  void put(String key, @Nullable String value) {
    if (value == null || key.isEmpty() || key.length() > MAX_KEY_CHARS) {
      return;
    }
    pairs = pairs.isEmpty() ? new TreeMap<>() : pairs;
    if (pairs.size() < Facts.MAX_METADATA) {
      pairs.putIfAbsent(Text.clean(key), Text.clean(Text.head(value, MAX_VALUE_CHARS)));
    }
  }

  Map<String, String> pairs() {
    return pairs;
  }
}
