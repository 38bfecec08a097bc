package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.otlp.SpanId;
import dev.turngate.store.Dimension;
import dev.turngate.store.Search;
import dev.turngate.store.StoreReader;
import dev.turngate.store.Suggestions;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds sessions, the turns that match within one, and its steps. */
final class SearchApi {
  private static final int TURNS_PER_PAGE = 500;

  private SearchApi() {}

  static List<Operation> operations() {
    return List.of(
        Operation.get(DashboardApi.PATH + "/search", SearchApi::sessions)
            .taking(Filters.PARAMETERS)
            .taking("limit", "after"),
        Operation.get(DashboardApi.PATH + "/filters", SearchApi::suggestions),
        Operation.get(SessionsApi.SESSION + "/matches", SearchApi::turns)
            .taking(Filters.PARAMETERS)
            .taking("after"),
        Operation.get(SessionsApi.SESSION + "/find", StepFinder::page)
            .taking("q", "failed", "after"));
  }

  private static JsonNode sessions(Call call, StoreReader store) throws SQLException {
    return page(
        store.search(Filters.read(call)).sessions(cursor(call), call.limit()),
        match ->
            Trees.JSON
                .createObjectNode()
                .<ObjectNode>set("session", Shapes.session(match.session()))
                .<ObjectNode>set("turn", Shapes.turn(match.turn()))
                .put("span_id", spanId(match.spanId()))
                .put("matching_turns", match.turns()));
  }

  private static JsonNode turns(Call call, StoreReader store) throws SQLException {
    return page(
        store.search(Filters.read(call)).turns(call.session(), cursor(call), TURNS_PER_PAGE),
        turn -> place(turn.turnId(), turn.spanId()));
  }

  static ObjectNode place(String turnId, long spanId) {
    return Trees.JSON.createObjectNode().put("turn_id", turnId).put("span_id", spanId(spanId));
  }

  private static @Nullable String spanId(long id) {
    return id == 0 ? null : SpanId.hex(id);
  }

  private static long cursor(Call call) {
    return call.number("after", Long.MAX_VALUE, 0, Filters.LATEST);
  }

  private static <T> JsonNode page(Search.Found<T> found, Function<T, ObjectNode> shape) {
    ObjectNode body =
        Trees.JSON
            .createObjectNode()
            .put("next", found.next() == null ? null : found.next().toString());
    body.putArray("data").addAll(found.matches().stream().map(shape).toList());
    return body;
  }

  private static JsonNode suggestions(Call call, StoreReader store) throws SQLException {
    Suggestions recent = store.suggestions();
    ObjectNode body = Trees.JSON.createObjectNode();
    recent.models().forEach(body.putArray("models")::add);
    recent.rootAgentIds().forEach(body.putArray("agents")::add);
    recent.agentNames().forEach(body.putArray("agent_names")::add);
    recent.called(Dimension.TOOL).forEach(body.putArray("tools")::add);
    recent.called(Dimension.MCP_SERVER).forEach(body.putArray("mcp_servers")::add);
    recent.metadataKeys().forEach(body.putArray("metadata_keys")::add);
    return body;
  }
}
