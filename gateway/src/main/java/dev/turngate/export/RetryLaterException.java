package dev.turngate.export;

import java.io.IOException;
import java.time.Duration;

/**
 * A destination cannot be reached or asks for a pause, whatever the request holds. The message
 * holds no secret.
 */
public final class RetryLaterException extends IOException {
  /** The least time to wait before the next try. */
  final Duration delay;

  public RetryLaterException(String message, Duration delay) {
    super(message);
    this.delay = delay;
  }
}
