package dev.turngate.access;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a key may do. */
public enum Scope {
  INGEST("ingest"),
  TRACES_READ("api.traces.read"),
  /** Includes {@link #TRACES_READ}. */
  AGENTS_READ("api.agents.read"),
  AGENTS_WRITE("api.agents.write"),
  METRICS("metrics"),
  /** This scope allows the operator's commands, over all projects. */
  ADMIN("admin");

  private final String label;

  Scope(String label) {
    this.label = label;
  }

  public static @Nullable Scope ofLabel(String label) {
    return Stream.of(values()).filter(scope -> scope.label.equals(label)).findFirst().orElse(null);
  }

  @Override
  public String toString() {
    return label;
  }
}
