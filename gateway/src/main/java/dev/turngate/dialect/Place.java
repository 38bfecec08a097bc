package dev.turngate.dialect;

import dev.turngate.otlp.Key;
import org.jspecify.annotations.Nullable;

/**
 * Where a dialect puts what people and models said.
 *
 * @param key an attribute; a prefix ending in a dot, for a value flattened as {@code name.0.role};
 *     or an event, on the span or sent as a log
 * @param role for an event: who speaks in it, unless it says. Null for an attribute
 */
public record Place(Slot slot, Key key, @Nullable String role) {
  /** What a place holds. A tool's arguments are its input, and its result is its output. */
  public enum Slot {
    INSTRUCTIONS,
    INPUT,
    OUTPUT,
    /** Content again, in a form that adds nothing for a reader. */
    COPY
  }

  private Place(Slot slot, String name, @Nullable String role) {
    this(slot, Key.of(name), role);
  }

  static Place instructions(String attribute) {
    return new Place(Slot.INSTRUCTIONS, attribute, null);
  }

  static Place input(String attribute) {
    return new Place(Slot.INPUT, attribute, null);
  }

  static Place output(String attribute) {
    return new Place(Slot.OUTPUT, attribute, null);
  }

  static Place copy(String attribute) {
    return new Place(Slot.COPY, attribute, null);
  }

  static Place inputEvent(String event, String role) {
    return new Place(Slot.INPUT, event, role);
  }

  static Place outputEvent(String event) {
    return new Place(Slot.OUTPUT, event, "assistant");
  }

  static Place copyEvent(String event) {
    return new Place(Slot.COPY, event, "");
  }

  public String name() {
    return key.toString();
  }

  public boolean isEvent() {
    return role != null;
  }

  /** Whether an attribute or event of this name is here. */
  public boolean covers(String other) {
    return key.isPrefix() ? other.startsWith(name()) : other.equals(name());
  }
}
