package dev.turngate.turn;

import java.util.Locale;

/** How a turn or a step ended. */
public enum Outcome {
  COMPLETED,
  FAILED,
  /** The top of the trace never arrived. */
  INCOMPLETE;

  private final String label = name().toLowerCase(Locale.ROOT);

  public String label() {
    return label;
  }

  public static Outcome ofLabel(String label) {
    return valueOf(label.toUpperCase(Locale.ROOT));
  }
}
