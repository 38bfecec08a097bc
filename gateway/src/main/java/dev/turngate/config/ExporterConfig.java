package dev.turngate.config;

import dev.turngate.export.Backoff;
import dev.turngate.export.ExporterSettings;

/**
 * One entry under {@code exporters}.
 *
 * @param name its key, such as {@code file/archive}
 */
public record ExporterConfig(
    String name, ExporterSettings settings, Backoff backoff, WhenFull whenFull) {
  /** What becomes of a backlog that would fill the journal. */
  public enum WhenFull {
    HOLD,
    SKIP
  }
}
