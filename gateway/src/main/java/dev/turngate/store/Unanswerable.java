package dev.turngate.store;

/** The store cannot give a right answer to this read. The message is for the caller. */
public final class Unanswerable extends RuntimeException {
  /** Whether the same read will succeed later. */
  public final boolean isTemporary;

  Unanswerable(String message, boolean isTemporary) {
    super(message, null, false, false);
    this.isTemporary = isTemporary;
  }
}
