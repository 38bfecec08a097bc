package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.access.Access;
import dev.turngate.access.Scope;
import dev.turngate.http.Refusal;
import dev.turngate.http.Response;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSubagent;
import java.sql.SQLException;
import java.util.List;

/** The operations that OpenAI's Agents API has too. */
final class SessionsApi {
  static final String SESSION = "/v1/agents/sessions/{session_id}";
  static final String TURN = SESSION + "/turns/{turn_id}";
  private static final String SUBAGENT = SESSION + "/subagents/{subagent_id}";

  private final Access access;

  SessionsApi(Access access) {
    this.access = access;
  }

  List<Operation> operations() {
    return List.of(
        Operation.get("/v1/agents/sessions", SessionsApi::sessions)
            .paged()
            .taking("agent_id", "metadata[]"),
        Operation.get(
            SESSION, (call, store) -> Shapes.session(store.sessions().get(call.session()))),
        new Operation("DELETE", SESSION, Scope.AGENTS_WRITE, SessionsApi::delete),
        Operation.get(
                SESSION + "/turns",
                (call, store) ->
                    Shapes.list(store.turns(call.session()).list(call.page()), Shapes::turn))
            .paged(),
        Operation.get(TURN, (call, store) -> Shapes.turn(call.turn(store))),
        Operation.get(SESSION + "/items", ItemPages::ofSession).paged(),
        Operation.get(TURN + "/items", ItemPages::ofTurn).paged(),
        Operation.get(SESSION + "/subagents", SessionsApi::subagents).paged(),
        Operation.get(
            SUBAGENT,
            (call, store) ->
                Shapes.subagent(
                    call.session(),
                    store.subagents(call.session()).get(call.variable("subagent_id")))),
        Operation.get(SUBAGENT + "/items", ItemPages::ofSubagent).paged(),
        Operation.get(SUBAGENT + "/turns", SessionsApi::runs).paged(),
        Operation.get(SUBAGENT + "/turns/{turn_id}", (call, store) -> Shapes.run(run(call, store))),
        Operation.get(SUBAGENT + "/turns/{turn_id}/items", ItemPages::ofRun).paged(),
        new Operation("GET", SESSION + "/traces", Scope.TRACES_READ, Traces::page).paged(),
        new Operation(
                "GET",
                SESSION + "/events",
                Scope.AGENTS_READ,
                call -> EventStream.open(call, access))
            .taking("include_obfuscation"));
  }

  private static JsonNode sessions(Call call, StoreReader store) throws SQLException {
    String agentId = call.request().parameter("agent_id");
    if (agentId == null && call.request().parameters().containsKey("agent_id")) {
      throw Refusal.ofParameter(
          "agent_id", "agent_id is empty. Leave it out to list the sessions of every agent.");
    }

    return Shapes.list(
        store.sessions().list(agentId, Filters.metadata(call.request()), call.page()),
        Shapes::session);
  }

  private static Response delete(Call call) throws SQLException {
    call.store().delete(call.project(), call.session());
    return call.json(Shapes.object(call.session(), "agent.session.deleted").put("deleted", true));
  }

  private static JsonNode subagents(Call call, StoreReader store) throws SQLException {
    return Shapes.list(
        store.subagents(call.session()).list(call.page()),
        each -> Shapes.subagent(call.session(), each));
  }

  private static JsonNode runs(Call call, StoreReader store) throws SQLException {
    return Shapes.list(
        store.subagents(call.session()).turns(call.variable("subagent_id"), call.page()),
        Shapes::run);
  }

  static StoredSubagent.Run run(Call call, StoreReader store) throws SQLException {
    return store
        .subagents(call.session())
        .turn(call.variable("subagent_id"), call.variable("turn_id"));
  }
}
