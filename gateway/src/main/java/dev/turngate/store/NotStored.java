package dev.turngate.store;

/** The store has no session or turn with an id that a reader gave. */
public final class NotStored extends RuntimeException {
  NotStored(String what, String id) {
    super("No such " + what + ": " + id, null, false, false);
  }
}
