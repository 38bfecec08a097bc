package dev.turngate.store;

import org.jspecify.annotations.Nullable;

/** The store has nothing with an id that a reader gave. */
public final class NotStored extends RuntimeException {
  NotStored(String what, String id) {
    super("No such " + what + ": " + id, null, false, false);
  }

  static <T> T unlessNull(@Nullable T found, String what, String id) {
    if (found == null) {
      throw new NotStored(what, id);
    }
    return found;
  }
}
