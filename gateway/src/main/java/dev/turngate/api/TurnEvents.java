package dev.turngate.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.store.Change;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredSubagent;
import dev.turngate.store.StoredTurn;
import dev.turngate.store.Subagents;
import dev.turngate.turn.Step;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The events for one change to a turn, a few at a time, from what the store has by then. */
final class TurnEvents {
  private static final int ENOUGH_BYTES = 1 << 20;
  private static final int LEAST_STEP_BYTES = 1 << 10;

  private final String sessionId;
  private final Change change;
  private final Set<Long> unreported;
  private final List<ObjectNode> events = new ArrayList<>();
  private boolean begun;
  private boolean done;

  TurnEvents(String sessionId, Change change) {
    this.sessionId = sessionId;
    this.change = change;
    unreported = new HashSet<>(change.spans());
  }

  boolean isDone() {
    return done;
  }

  List<ObjectNode> next(StoreReader store) throws SQLException {
    events.clear();
    StoredTurn turn = store.turns(sessionId).find(change.traceId(), change.part());
    if (turn == null) {
      done = true; // It has moved to another session, or is deleted.
      return List.of();
    }
    StoredSpans spans = store.spans(turn);
    var root = new Items(turn, spans, null);
    if (!begun) {
      begin(turn, root);
    }
    begun = true;
    done = steps(store, turn, spans, root);
    if (done && !turn.open() && (change.closed() || change.amended())) {
      if (change.closed()) {
        root.answer().forEach(item -> item(item, true));
      }
      ended(Shapes.turn(turn));
    }
    return List.copyOf(events);
  }

  private void begin(StoredTurn turn, Items root) throws SQLException {
    if (change.joined()) {
      turn("created", Shapes.turn(turn));
    }
    if (change.asked()) {
      root.question().forEach(item -> item(item, false));
    }
    if (change.joined() && !change.closed()) {
      turn("in_progress", Shapes.turn(turn));
    }
  }

  /** Returns whether it got through them all. */
  private boolean steps(StoreReader store, StoredTurn turn, StoredSpans spans, Items root)
      throws SQLException {
    Map<Step, Items> ofSubagents = new HashMap<>();
    long bytes = 0;
    for (Step step :
        spans.turn().steps().stream().filter(Items::isListed).sorted(Step.BY_END).toList()) {
      if (bytes > ENOUGH_BYTES) {
        return false;
      }
      if (unreported.remove(step.id())) {
        bytes += Math.max(LEAST_STEP_BYTES, step.facts.bytes());
        Step owner = Items.owner(step);
        Items items =
            owner == null
                ? root
                : ofSubagents.computeIfAbsent(owner, agent -> new Items(turn, spans, agent));
        List<ObjectNode> said = items.of(step);
        (said.isEmpty() ? List.of(items.silent(step)) : said)
            .forEach(
                item -> item(item, !item.path("type").asText().equals("function_call_output")));
        if (step.isSubagent()) {
          subagent(store.subagents(sessionId), turn, step);
        }
      }
    }
    return true;
  }

  private void subagent(Subagents subagents, StoredTurn turn, Step step) throws SQLException {
    StoredSubagent subagent = subagents.get(step.agentId());
    ObjectNode shape = Shapes.subagent(sessionId, subagent);
    boolean first = subagent.startNanos() == step.facts.startNanos();
    events.add(
        event("agent.session.subagent." + (first ? "created" : "active")).set("subagent", shape));
    ended(
        Shapes.run(
            subagents.turn(step.agentId(), StoredSubagent.Run.id(turn.traceId(), step.id()))));
    events.add(event("agent.session.subagent.closed").set("subagent", shape));
  }

  private void ended(ObjectNode turn) {
    turn(turn.path("status").asText(), turn).set("usage", turn.get("usage"));
  }

  private ObjectNode turn(String what, ObjectNode turn) {
    return inTurn(what, turn.path("id").asText()).set("turn", turn);
  }

  /** That API sends {@code done} only for what an agent put out. */
  private void item(ObjectNode item, boolean isOutput) {
    String turnId = item.path("turn_id").asText();
    inTurn("item.added", turnId).put("output_index", 0).set("item", item);
    if (isOutput) {
      inTurn("item.done", turnId).put("output_index", 0).set("item", item);
    }
  }

  private ObjectNode inTurn(String what, String turnId) {
    ObjectNode event =
        event("agent.session.turn." + what).put("session_id", sessionId).put("turn_id", turnId);
    events.add(event);
    return event;
  }

  static ObjectNode event(String type) {
    return Trees.JSON
        .createObjectNode()
        .put("type", type)
        .put("event_id", "event_" + UUID.randomUUID());
  }
}
