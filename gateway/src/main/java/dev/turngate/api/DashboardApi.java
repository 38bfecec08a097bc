package dev.turngate.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.access.Access;
import dev.turngate.access.Grant;
import dev.turngate.access.Scope;
import dev.turngate.content.Trees;
import dev.turngate.http.Response;
import dev.turngate.receive.Arrivals;
import java.net.URI;
import java.time.Clock;
import java.util.List;

/** What the dashboard reads besides sessions: its access, arrivals and the overview. */
final class DashboardApi {
  static final String PATH = "/v1/dashboard";

  private final Access access;
  private final Arrivals arrivals;
  private final Operator operator;
  private final Clock clock;

  DashboardApi(Access access, Arrivals arrivals, Operator operator, Clock clock) {
    this.operator = operator;
    this.clock = clock;
    this.access = access;
    this.arrivals = arrivals;
  }

  List<Operation> operations() {
    return List.of(
        new Operation("GET", PATH + "/access", Scope.AGENTS_READ, this::access),
        new Operation("GET", PATH + "/arrivals", Scope.AGENTS_READ, this::arrivals),
        new Operation(
            "GET", TurnStream.PATH, Scope.AGENTS_READ, call -> TurnStream.open(call, access)),
        Operation.get(PATH + "/overview", (call, store) -> OverviewApi.read(call, store, clock))
            .taking("by", "name", "range_ms", "from", "to", "time_zone", "from_ms", "until_ms"),
        new Operation("GET", SessionsApi.SESSION + "/otlp", Scope.TRACES_READ, Traces::download));
  }

  private Response access(Call call) {
    ObjectNode body =
        Trees.JSON
            .createObjectNode()
            .put("keyed", access.wantsKey())
            .put("store", call.anyStore() != null);
    URI receiver = operator.receiver();
    body.putNull("receiver");
    if (receiver != null) {
      body.putObject("receiver")
          .put("scheme", receiver.getScheme())
          .put("port", receiver.getPort())
          .put("here", !operator.servesApiApart());
    }
    ArrayNode projects = body.putArray("projects");
    Grant grant = access.require(call.request(), Scope.AGENTS_READ);
    body.put("can_write", grant.allows(Scope.AGENTS_WRITE));
    for (String project : grant.projects()) {
      projects.addObject().put("id", project).put("trace_export", access.exportsTraces(project));
    }
    return call.json(body);
  }

  private Response arrivals(Call call) {
    ObjectNode body = Trees.JSON.createObjectNode();
    ArrayNode sources = body.putArray("sources");
    for (Arrivals.Source source : arrivals.sources(call.project())) {
      sources
          .addObject()
          .put("service", source.service())
          .put("scope", source.scope())
          .put("spans", source.spans())
          .put("recognised", source.recognised())
          .put("last_ms", source.lastMillis());
    }
    ArrayNode refusals = body.putArray("refusals");
    for (Arrivals.Refused refused : arrivals.refusals(call.project())) {
      refusals
          .addObject()
          .put("path", refused.path())
          .put("status", refused.status())
          .put("cause", refused.cause())
          .put("count", refused.count())
          .put("last_ms", refused.lastMillis());
    }
    return call.json(body);
  }
}
