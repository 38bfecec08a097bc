package dev.turngate.http;

/** Ends a request with an error status. The message is for the caller. */
public final class Refusal extends RuntimeException {
  /** Why, as metrics label it. */
  public enum Reason {
    MALFORMED(400),
    FORBIDDEN(403),
    NOT_FOUND(404),
    WRONG_METHOD(405),
    TIMEOUT(408),
    TOO_LARGE(413),
    UNSUPPORTED_TYPE(415),
    INTERNAL(500),
    OVERLOADED(503),
    STORAGE(503),
    SHUTDOWN(503);

    private final int status;

    Reason(int status) {
      this.status = status;
    }

    public int status() {
      return status;
    }
  }

  private final Reason reason;

  public Refusal(Reason reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
