package dev.turngate.receive;

import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import java.util.concurrent.CompletableFuture;

/**
 * Paths that nothing serves. What is posted to one was probably meant to be spans, so it is noted.
 */
public record StrayEndpoint(Intake intake) implements Endpoint {
  @Override
  public void admit(Request request) {
    throw new Refusal(Refusal.Reason.NOT_FOUND, "no such path; traces go to /v1/traces");
  }

  @Override
  public CompletableFuture<Response> serve(Request request) {
    throw new AssertionError("nothing is admitted");
  }

  @Override
  public Response refuse(Request request, Refusal refusal) {
    if (request.method().equals("POST")) {
      intake.count(request, request.path(), refusal);
    }
    return Endpoint.super.refuse(request, refusal);
  }
}
