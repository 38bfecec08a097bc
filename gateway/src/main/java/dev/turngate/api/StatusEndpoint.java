package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.http.Endpoint;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.receive.Gate;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What operators poll: is it alive, can it take spans, and its metrics. */
public final class StatusEndpoint implements Endpoint {
  public static final Set<String> PATHS = Set.of("/healthz", "/readyz", "/metrics");
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private final Gate gate;
  private final PrometheusMeterRegistry meters;

  public StatusEndpoint(Gate gate, PrometheusMeterRegistry meters) {
    this.gate = gate;
    this.meters = meters;
  }

  @Override
  public void admit(Request request) {
    request.require("GET");
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws IOException {
    if (request.path().equals("/readyz")) {
      gate.check();
    }
    return CompletableFuture.completedFuture(
        request.path().equals("/metrics")
            ? Response.of(200, PROMETHEUS_TEXT, meters.scrape().getBytes(UTF_8))
            : Response.text(200, "ok"));
  }
}
