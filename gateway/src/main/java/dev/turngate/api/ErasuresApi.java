package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.access.Scope;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Json;
import dev.turngate.dialect.Metadata;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Slice;
import dev.turngate.store.ErasedTurns;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;

/** Erases one user's turns, or those with any other pair of metadata. */
record ErasuresApi(Operator operator, Clock clock) {
  static final String PATH = "/v1/erasures";

  private static final int MAX_BODY_BYTES = 16 << 10;
  private static final Set<String> MEMBERS = Set.of("user", "metadata", "dry_run");

  Operation operation() {
    return new Operation("POST", PATH, Scope.AGENTS_WRITE, this::erase);
  }

  private Response erase(Call call) throws SQLException {
    JsonNode body = body(call.request());
    JsonNode pair =
        body.has("user")
            ? Trees.JSON.createObjectNode().set(Metadata.USER, body.get("user"))
            : body.path("metadata");
    String value = pair.isObject() && pair.size() == 1 ? Json.text(pair.elements().next()) : null;
    // A misspelt dry_run must not erase anything.
    if (value == null
        || value.isEmpty()
        || pair.has("")
        || (body.has("user") && body.has("metadata"))
        || (body.has("dry_run") && !body.get("dry_run").isBoolean())
        || !body.propertyStream().allMatch(member -> MEMBERS.contains(member.getKey()))) {
      throw new Refusal(
          Refusal.Reason.MALFORMED,
          "The body is {\"user\": ID} or {\"metadata\": {KEY: VALUE}}, with \"dry_run\": true to erase nothing.");
    }
    boolean dryRun = body.path("dry_run").asBoolean();
    String key = pair.fieldNames().next();
    ErasedTurns erased = call.store().erase(call.project(), key, value, dryRun);
    try {
      operator.applyErasures();
    } catch (IOException e) {
      throw new Refusal(
          Refusal.Reason.STORAGE,
          "The store is done, but the parked files are not yet: " + e.getMessage());
    }
    ObjectNode reply =
        Trees.JSON
            .createObjectNode()
            .put("erased", !dryRun)
            .put("complete", !operator.hidesFromStore(key, value))
            .put("turns", erased.turns());
    ArrayNode traceIds = reply.putArray("trace_ids");
    erased.traceIds().forEach(id -> traceIds.add(id.hex()));
    operator.mayHave(erased).forEach(reply.putArray("exporters")::add);
    Duration kept = operator.journalsKeep();
    return call.json(
        reply.put(
            "journals_clear_by_ms",
            kept == null ? null : Long.valueOf(clock.millis() + kept.toMillis())));
  }

  private static JsonNode body(Request request) {
    if (Encoding.ofContentType(request.header("content-type")) != Encoding.JSON) {
      throw new Refusal(Refusal.Reason.UNSUPPORTED_TYPE, "Content-Type must be application/json.");
    }
    Slice body = request.body().bytes().view();
    return Trees.parsed(TextNode.valueOf(body.length() > MAX_BODY_BYTES ? "" : body.text()));
  }
}
