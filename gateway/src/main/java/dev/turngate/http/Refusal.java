package dev.turngate.http;

import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Ends a request with an error status. The message is for the caller. */
public final class Refusal extends RuntimeException {
  /** Why, as metrics label it. */
  public enum Reason {
    MALFORMED(400),
    /** gRPC was sent to the HTTP port, or the reverse. */
    WRONG_PROTOCOL(400),
    UNAUTHENTICATED(401),
    FORBIDDEN(403),
    NOT_FOUND(404),
    WRONG_METHOD(405),
    TIMEOUT(408),
    TOO_LARGE(413),
    UNSUPPORTED_TYPE(415),
    RATE_LIMITED(429),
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
  private final @Nullable String parameter;
  private final long retrySeconds;

  public Refusal(Reason reason, String message) {
    this(reason, message, null, reason.status == 503 ? 1 : 0);
  }

  private Refusal(Reason reason, String message, @Nullable String parameter, long retrySeconds) {
    super(message, null, false, false);
    this.reason = reason;
    this.parameter = parameter;
    this.retrySeconds = retrySeconds;
  }

  public static Refusal ofParameter(String name, String message) {
    return new Refusal(Reason.MALFORMED, message, name, 0);
  }

  public static Refusal rateLimited(String message, long retrySeconds) {
    return new Refusal(Reason.RATE_LIMITED, message, null, retrySeconds);
  }

  /** Returns how long the caller should wait, or 0 if another try is of no use. */
  public long retrySeconds() {
    return retrySeconds;
  }

  /** Returns the query parameter that is at fault, if one is. */
  public @Nullable String parameter() {
    return parameter;
  }

  /** What to tell a caller of any failure. One that nobody meant is logged. */
  public static Refusal of(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof Refusal refusal) {
      return refusal;
    }
    if (cause instanceof OutOfMemoryError) {
      return new Refusal(Reason.OVERLOADED, "the gateway is short of memory");
    }
    LoggerFactory.getLogger(Refusal.class).error("A request failed", cause);
    return new Refusal(Reason.INTERNAL, "an internal fault; the gateway's log has the cause");
  }

  public Reason reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
