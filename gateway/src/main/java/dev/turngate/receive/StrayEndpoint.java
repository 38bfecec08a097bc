package dev.turngate.receive;

import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/**
 * Answers the requests that nothing else serves. What is posted was probably meant to be spans, so
 * its sender is told where they go, and the refusal is counted.
 *
 * @param receives whether this port takes OTLP
 */
public record StrayEndpoint(Intake intake, boolean receives) implements Endpoint {
  /** The clients of Langfuse, LangSmith, Phoenix and MLflow keep their other calls under these. */
  private static final Pattern VENDORS =
      Pattern.compile(
          "/api/public/.*|/api/\\d\\.0/mlflow.*|(/api)?(/v1)?/(commits|repos|prompts|prompt_versions|datasets|examples|experiments|experiment_evaluations|evaluations|evaluators|feedback|runs|sessions|projects|settings|annotation-queues|annotation_configs|span_notes|document_annotations)(/.*)?");

  @Override
  public void admit(Request request) {
    if (VENDORS.matcher(request.path()).matches()) {
      throw new Refusal(
          Refusal.Reason.NOT_FOUND,
          "Turngate takes traces as OTLP at /v1/traces, and new scores. It runs no evaluators and keeps no prompts, data sets or media; send this call to the vendor itself");
    }
    throw new Refusal(
        Refusal.Reason.NOT_FOUND,
        !receives
            ? "no such path; this port takes no traces, which go to /v1/traces on the OTLP receiver's port"
            : request.path().equals("/")
                ? "traces go to /v1/traces, not to /; add that path to the exporter's endpoint, or give the base URL in OTEL_EXPORTER_OTLP_ENDPOINT"
                : "no such path; traces go to /v1/traces");
  }

  @Override
  public CompletableFuture<Response> serve(Request request) {
    throw new AssertionError("nothing is admitted");
  }

  @Override
  public Response refuse(Request request, Refusal refusal) {
    if (!request.method().equals("POST")) {
      return Endpoint.super.refuse(request, refusal);
    }
    intake.count(request, request.path(), refusal);
    return RpcStatus.reply(refusal, request);
  }
}
