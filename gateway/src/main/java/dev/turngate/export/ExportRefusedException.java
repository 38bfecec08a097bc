package dev.turngate.export;

import java.io.IOException;

/**
 * A destination kept nothing of a request, and an item in it may be the cause. The message holds no
 * secret.
 */
public final class ExportRefusedException extends IOException {
  /** What the destination's answer suggests. */
  public enum Kind {
    /** The request is larger than the destination takes. */
    TOO_LARGE,
    /** The destination blames the request's content, as HTTP 400 does. */
    INVALID,
    /** The answer may be about an item or about the destination, as with HTTP 403 or 500. */
    FAILED,
    /** The answer is the usual one of an outage, such as HTTP 503 or none at all. */
    UNAVAILABLE
  }

  final Kind kind;

  public ExportRefusedException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }
}
