package dev.turngate.otlp;

/** Bytes that are not the message they should be. The text is meant for their sender. */
public final class MalformedException extends RuntimeException {
  public MalformedException(String message) {
    super(message);
  }
}
