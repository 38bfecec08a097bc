package dev.turngate.dialect;

import java.util.Locale;

/** What a span stands for. Stored by position: add new types at the end. */
public enum SpanType {
  OTHER,
  AGENT,
  /** One real model call. */
  GENERATION,
  /** One real tool call. */
  TOOL;

  private final String label = name().toLowerCase(Locale.ROOT);

  public String label() {
    return label;
  }
}
