package dev.turngate.turn;

import com.google.common.base.Enums;
import java.util.Locale;

/** How a turn or a step ended. */
public enum Outcome {
  COMPLETED,
  FAILED,
  /** The top of the trace never arrived. */
  INCOMPLETE,
  /** It was stopped or paused on purpose, which is no error. */
  CANCELLED;

  private final String label = name().toLowerCase(Locale.ROOT);

  public String label() {
    return label;
  }

  /**
   * A label that only a newer node knows is read as completed, since the turn has ended and did not
   * fail.
   */
  public static Outcome ofLabel(String label) {
    return Enums.getIfPresent(Outcome.class, label.toUpperCase(Locale.ROOT)).or(COMPLETED);
  }
}
