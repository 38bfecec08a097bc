package dev.turngate.receive;

import dev.turngate.http.Refusal;

/** A refusal as a {@code google.rpc.Code}, which OTLP uses over HTTP too. */
final class RpcStatus {
  private RpcStatus() {}

  static int code(Refusal refusal) {
    return switch (refusal.reason()) {
      case MALFORMED, UNSUPPORTED_TYPE -> 3; // INVALID_ARGUMENT
      case TIMEOUT -> 4; // DEADLINE_EXCEEDED
      case FORBIDDEN -> 7; // PERMISSION_DENIED
      case TOO_LARGE -> 8; // RESOURCE_EXHAUSTED
      case NOT_FOUND, WRONG_METHOD -> 12; // UNIMPLEMENTED
      case INTERNAL -> 13;
      case OVERLOADED, STORAGE, SHUTDOWN -> 14; // UNAVAILABLE
    };
  }
}
