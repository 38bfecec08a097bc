package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.store.Page;
import dev.turngate.store.SessionStore;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredTurn;
import dev.turngate.turn.Figure;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request that has been let in, and its project. */
public record Call(
    Request request,
    String project,
    Map<String, String> variables,
    @Nullable SessionStore anyStore) {
  static final String JSON = "application/json";

  private static final int DEFAULT_LIMIT = 20;
  private static final int MAX_LIMIT = 100;

  /**
   * A smaller amount is not charged, so that lists get through while a large read has all the
   * memory.
   */
  private static final long FREE_BYTES = 1 << 20;

  /**
   * About what a span's facts and its place in a reply take, and how often a span's text is copied.
   */
  private static final long BYTES_PER_STEP = 1500;

  private static final long COPIES = 5;

  interface Reads<T> {
    T from(StoreReader store) throws SQLException;
  }

  SessionStore store() {
    if (anyStore == null) {
      throw new Refusal(Refusal.Reason.NOT_FOUND, "This gateway has no sessions exporter.");
    }
    return anyStore;
  }

  StoreReader open() {
    return store().reader(project);
  }

  <T> T read(Reads<T> reads) throws SQLException {
    try (StoreReader store = open()) {
      return store.atOnce(() -> reads.from(store));
    }
  }

  String variable(String name) {
    return Objects.requireNonNull(variables.get(name));
  }

  String session() {
    return variable("session_id");
  }

  StoredTurn turn(StoreReader store) throws SQLException {
    return store.turns(session()).get(variable("turn_id"));
  }

  /** Refuses if the memory for this turn's tree, and for reading its largest span, is not free. */
  StoredSpans spans(StoreReader store, StoredTurn turn) throws SQLException {
    charge(BYTES_PER_STEP * turn.summary().figures().get(Figure.SPANS));
    StoredSpans spans = store.spans(turn);
    charge(
        COPIES
            * spans.turn().steps().stream().mapToLong(step -> step.facts.bytes()).max().orElse(0));
    return spans;
  }

  void charge(long bytes) {
    if (bytes > FREE_BYTES) {
      request.lease().add(bytes);
    }
  }

  Page.Query page() {
    String order = choice("order", List.of("asc", "desc"));
    return new Page.Query(limit(), "asc".equals(order), request.parameter("after"));
  }

  /** Returns null if the parameter is absent, and refuses any value but these. */
  @Nullable String choice(String name, List<String> allowed) {
    String value = request.parameter(name);
    if (value != null && !allowed.contains(value)) {
      throw Refusal.ofParameter(name, name + " must be one of " + String.join(", ", allowed) + ".");
    }
    return value;
  }

  boolean flag(String name) {
    return "true".equals(choice(name, List.of("true", "false")));
  }

  int limit() {
    return (int) number("limit", DEFAULT_LIMIT, 1, MAX_LIMIT);
  }

  long number(String name, long fallback, long min, long max) {
    String text = request.parameter(name);
    long number = text == null ? fallback : text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
    if (text != null && (number < min || number > max)) {
      throw Refusal.ofParameter(
          name, name + " must be an integer from " + min + " to " + max + ".");
    }
    return number;
  }

  Response json(JsonNode body) {
    return bytes(body.toString().getBytes(UTF_8));
  }

  /** What the reads held is given back, and the reply is charged until the client has it. */
  Response bytes(byte[] json) {
    request.lease().close();
    charge(json.length);
    return Response.of(200, JSON, json);
  }
}
