package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.access.Access;
import dev.turngate.content.Trees;
import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.receive.Arrivals;
import dev.turngate.store.NotStored;
import dev.turngate.store.SessionStore;
import dev.turngate.store.Unanswerable;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Finds each request's operation, checks its key, and words errors as OpenAI's Agents API does. */
public final class ApiEndpoint implements Endpoint {
  private final List<Operation> operations = new ArrayList<>();
  private final Access access;
  private final Operator operator;

  public ApiEndpoint(Access access, Arrivals arrivals, Operator operator, Clock clock) {
    this.access = access;
    this.operator = operator;
    operations.addAll(new SessionsApi(access).operations());
    operations.addAll(new DashboardApi(access, arrivals, operator, clock).operations());
    operations.addAll(SearchApi.operations());
    operations.addAll(StepsApi.operations());
    operations.add(UsageApi.operation());
    operations.add(new ExportApi(clock).operation());
    operations.add(new ErasuresApi(operator, clock).operation());
    operations.addAll(new AdminApi(operator).operations());
  }

  public List<Operation> operations() {
    return operations;
  }

  public static boolean serves(String path) {
    return path.startsWith("/v1/agents/")
        || path.equals(UsageApi.PATH)
        || path.equals(ExportApi.PATH)
        || path.equals(ErasuresApi.PATH)
        || path.startsWith(DashboardApi.PATH + "/")
        || isAdmin(path);
  }

  /** Such a request keeps its worker for a long time. */
  public static boolean streams(String path) {
    return isAdmin(path)
        || path.equals(ErasuresApi.PATH)
        || path.equals(ExportApi.PATH)
        || path.startsWith(TurnStream.PATH)
        || (serves(path) && path.matches("(/[^/]*){4}/(events|otlp)/*"));
  }

  public static boolean isAdmin(String path) {
    return path.startsWith(AdminApi.PATH + "/");
  }

  private record Match(Operation operation, Call call) {}

  private Match match(Request request) {
    List<String> segments = request.segments();
    var methods = new ArrayList<String>();
    for (Operation operation : operations) {
      Map<String, String> variables = operation.match(segments);
      if (variables != null && operation.method().equals(request.method())) {
        String project = access.project(request, operation.scope());
        operation.checkParameters(request);
        return new Match(operation, new Call(request, project, variables, operator.store()));
      } else if (variables != null) {
        methods.add(operation.method());
      }
    }
    throw methods.isEmpty()
        ? new Refusal(Refusal.Reason.NOT_FOUND, "No such path: " + request.path())
        : new Refusal(
            Refusal.Reason.WRONG_METHOD, "This path takes " + String.join(" and ", methods) + ".");
  }

  @Override
  public void admit(Request request) {
    match(request);
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws SQLException {
    Match match = match(request);
    try {
      return CompletableFuture.completedFuture(
          finish(match.operation().handler().handle(match.call())));
    } catch (NotStored e) {
      throw new Refusal(Refusal.Reason.NOT_FOUND, String.valueOf(e.getMessage()));
    } catch (Unanswerable e) {
      throw new Refusal(
          e.isTemporary ? Refusal.Reason.STORAGE : Refusal.Reason.MALFORMED,
          String.valueOf(e.getMessage()));
    } catch (SQLException e) {
      if (SessionStore.isTemporary(e)) {
        throw new Refusal(
            Refusal.Reason.STORAGE, "The session store cannot be reached. Try again shortly.");
      }
      throw e;
    }
  }

  @Override
  public Response refuse(Request request, Refusal refusal) {
    int status = refusal.reason().status();
    String type =
        status >= 500
            ? "server_error"
            : status == 404 ? "not_found_error" : "invalid_request_error";
    return finish(
        error(
            status,
            Shapes.error(type, status == 401 ? null : type, refusal.getMessage())
                .put("param", refusal.parameter())));
  }

  static Response error(int status, ObjectNode error) {
    ObjectNode envelope = Trees.JSON.createObjectNode().set("error", error);
    return Response.of(status, Call.JSON, envelope.toString().getBytes(UTF_8));
  }

  private static Response finish(Response response) {
    return response
        .with("x-request-id", "req_" + UUID.randomUUID())
        .with("cache-control", "no-store");
  }
}
