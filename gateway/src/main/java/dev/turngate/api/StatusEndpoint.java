package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.access.Access;
import dev.turngate.access.Scope;
import dev.turngate.http.Endpoint;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.receive.AdmissionControl;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What operators poll: is it alive, can it take spans, and its metrics. */
public final class StatusEndpoint implements Endpoint {
  public static final Set<String> HEALTH = Set.of("/healthz", "/readyz");
  public static final String METRICS = "/metrics";

  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private final Access access;
  private final AdmissionControl admission;
  private final PrometheusMeterRegistry meters;

  public StatusEndpoint(Access access, AdmissionControl admission, PrometheusMeterRegistry meters) {
    this.access = access;
    this.admission = admission;
    this.meters = meters;
  }

  @Override
  public void admit(Request request) {
    request.require("GET");
    if (request.path().equals(METRICS)) {
      access.require(request, Scope.METRICS);
    }
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws IOException {
    if (request.path().equals("/readyz")) {
      admission.check();
    }
    return CompletableFuture.completedFuture(
        request.path().equals(METRICS)
            ? Response.of(200, PROMETHEUS_TEXT, meters.scrape().getBytes(UTF_8))
            : Response.text(200, "ok"));
  }
}
