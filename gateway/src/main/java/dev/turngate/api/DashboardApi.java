package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.access.Access;
import dev.turngate.access.Grant;
import dev.turngate.access.Scope;
import dev.turngate.content.Trees;
import dev.turngate.http.Refusal;
import dev.turngate.http.Response;
import dev.turngate.receive.Arrivals;
import dev.turngate.store.Search;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredTurn;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Step;
import java.sql.SQLException;
import java.time.Clock;
import java.util.HexFormat;
import java.util.List;

/** The operations that are Turngate's own, which the dashboard is built on. */
final class DashboardApi {
  static final String PATH = "/v1/dashboard";

  /** A turn's tree is built on the heap, and may take about half of it. */
  private static final long MAX_OUTLINE_SPANS = Runtime.getRuntime().maxMemory() / 5000;

  private static final String SPAN = SessionsApi.TURN + "/spans/{span_id}";

  private interface SpanShape {
    ObjectNode of(StoredSpans spans, Step step) throws SQLException;
  }

  private final Access access;
  private final Arrivals arrivals;
  private final Clock clock;

  DashboardApi(Access access, Arrivals arrivals, Clock clock) {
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
        Operation.get(PATH + "/search", DashboardApi::search)
            .taking(Filters.PARAMETERS)
            .taking("limit", "after"),
        Operation.get(PATH + "/overview", (call, store) -> OverviewApi.read(call, store, clock))
            .taking("by", "name", "range_ms", "from", "to", "time_zone", "from_ms", "until_ms"),
        Operation.get(PATH + "/filters", DashboardApi::filters),
        Operation.get(SessionsApi.TURN + "/spans", DashboardApi::outline),
        Operation.get(SPAN, (call, store) -> span(call, store, StepShapes::raw))
            .taking("max_chars"),
        Operation.get(SPAN + "/content", (call, store) -> span(call, store, StepShapes::content))
            .taking("max_chars"),
        new Operation("GET", SessionsApi.SESSION + "/otlp", Scope.TRACES_READ, Traces::download));
  }

  private Response access(Call call) {
    ObjectNode body =
        Trees.JSON
            .createObjectNode()
            .put("keyed", access.wantsKey())
            .put("store", call.anyStore() != null);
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

  private static JsonNode search(Call call, StoreReader store) throws SQLException {
    Search.Found found =
        store
            .search()
            .find(
                Filters.read(call),
                call.number("after", Long.MAX_VALUE, 0, Filters.LATEST),
                call.limit());
    ObjectNode body =
        Trees.JSON
            .createObjectNode()
            .put("next", found.next() == null ? null : found.next().toString());
    ArrayNode data = body.putArray("data");
    for (Search.Match match : found.matches()) {
      data.addObject()
          .<ObjectNode>set("session", Shapes.session(match.session()))
          .set("turn", Shapes.turn(match.turn()));
    }
    return body;
  }

  private static JsonNode filters(Call call, StoreReader store) throws SQLException {
    ObjectNode body = Trees.JSON.createObjectNode();
    store.search().models().forEach(body.putArray("models")::add);
    store.search().agents().forEach(body.putArray("agents")::add);
    store.search().metadataKeys().forEach(body.putArray("metadata_keys")::add);
    return body;
  }

  private static JsonNode outline(Call call, StoreReader store) throws SQLException {
    StoredTurn turn = call.turn(store);
    long spans = turn.summary().figures().get(Figure.SPANS);
    if (spans > MAX_OUTLINE_SPANS) {
      throw new Refusal(
          Refusal.Reason.TOO_LARGE,
          "This turn has %d spans, and the gateway's heap allows a tree of %d. The session's /otlp has them all."
              .formatted(spans, MAX_OUTLINE_SPANS));
    }
    return StepShapes.outline(turn, call.spans(store, turn));
  }

  private static JsonNode span(Call call, StoreReader store, SpanShape shape) throws SQLException {
    String id = call.variable("span_id");
    if (!id.matches("\\p{XDigit}{16}")) {
      throw new Refusal(Refusal.Reason.NOT_FOUND, "No such span: " + id);
    }
    int maxChars = (int) call.number("max_chars", Integer.MAX_VALUE, 1, Integer.MAX_VALUE);
    StoredSpans spans = call.spans(store, call.turn(store));
    return StepShapes.shortened(
        shape.of(spans, spans.step(HexFormat.fromHexDigitsToLong(id))), maxChars);
  }
}
