package dev.turngate.http;

import java.util.concurrent.CompletableFuture;

/** Serves some paths. Any method may end the request by throwing a {@link Refusal}. */
public interface Endpoint {
  /** Called on an event loop before the body is read, so that a refusal costs little. */
  void admit(Request request);

  /** Whether {@link #serve} would be done with the request in a moment, without blocking. */
  default boolean isQuick(Request request) {
    return false;
  }

  /** Called on a worker thread, which it may block, or on the event loop for a quick request. */
  CompletableFuture<Response> serve(Request request) throws Exception;

  /** Words a refusal, the server's own too, as this endpoint's clients expect. */
  default Response refuse(Request request, Refusal refusal) {
    return Response.text(refusal.reason().status(), refusal.getMessage());
  }
}
