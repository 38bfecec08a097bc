package dev.turngate.http;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Serves some paths. Any method may end the request by throwing a {@link Refusal}. */
public interface Endpoint {
  /** Called on an event loop before the body is read, so that a refusal costs little. */
  void admit(Request request);

  /**
   * Called on an event loop, which it must not block. It returns null to leave the request to
   * {@link #serve}.
   */
  default @Nullable CompletableFuture<Response> serveAtOnce(Request request) {
    return null;
  }

  /** Called on a worker thread, which it may block. */
  CompletableFuture<Response> serve(Request request) throws Exception;

  /** Words a refusal, the server's own too, as this endpoint's clients expect. */
  default Response refuse(Request request, Refusal refusal) {
    return Response.text(refusal.reason().status(), refusal.getMessage());
  }
}
