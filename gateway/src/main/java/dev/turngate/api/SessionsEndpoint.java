package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Refusal.Reason;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.store.NotStored;
import dev.turngate.store.Page;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredTurn;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The read side of OpenAI's Agents API, over the session store. */
public final class SessionsEndpoint implements Endpoint {
  public static final String PATH = "/v1/agents/sessions";
  private static final String JSON = "application/json";
  private static final int DEFAULT_LIMIT = 20;
  private static final int MAX_LIMIT = 100;
  private static final Pattern LOCAL_HOST =
      Pattern.compile("(?i)(|([^:]+\\.)?localhost|127(\\.\\d{1,3}){3}|\\[[0:]+1])(:\\d+)?");

  private final @Nullable Path store;

  /** {@code store} is null when no exporter writes one. */
  public SessionsEndpoint(@Nullable Path store) {
    this.store = store;
  }

  @Override
  public void admit(Request request) {
    // A website can point its own name at 127.0.0.1 and read through a visitor's browser.
    if (!LOCAL_HOST.matcher(request.header("host")).matches()) {
      throw new Refusal(Reason.FORBIDDEN, "Use localhost or a loopback address as the host.");
    }
    request.require("GET");
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws SQLException, IOException {
    List<String> segments = request.segments();
    try (StoreReader reader = open()) {
      Response response = read(segments.subList(3, segments.size()), request, reader);
      return CompletableFuture.completedFuture(identified(response));
    } catch (NotStored e) {
      throw new Refusal(Reason.NOT_FOUND, String.valueOf(e.getMessage()));
    }
  }

  private Response read(List<String> path, Request request, StoreReader reader)
      throws SQLException, IOException {
    if (path.isEmpty()) {
      var sessions = reader.sessions(parameter(request, "agent_id"), query(request));
      return json(200, Shapes.list(sessions, Shapes::session));
    }
    String session = path.get(0);
    List<String> rest = path.subList(1, path.size());
    if (rest.isEmpty()) {
      return json(200, Shapes.session(reader.session(session)));
    } else if (rest.equals(List.of("turns"))) {
      return json(200, Shapes.list(reader.turns(session, query(request)), Shapes::turn));
    } else if (rest.size() == 2 && rest.get(0).equals("turns")) {
      return json(200, Shapes.turn(reader.turn(session, rest.get(1))));
    } else if (rest.size() == 5 && isContentPath(rest)) {
      long span = HexFormat.fromHexDigitsToLong(rest.get(3));
      return json(200, reader.spans(reader.turn(session, rest.get(1))).content(span));
    } else if (rest.equals(List.of("traces"))) {
      return traces(reader.turns(session, query(request)));
    }
    throw new Refusal(Reason.NOT_FOUND, "No such path: " + request.path());
  }

  private static boolean isContentPath(List<String> path) {
    return path.equals(List.of("turns", path.get(1), "spans", path.get(3), "content"))
        && path.get(3).matches("\\p{XDigit}{16}");
  }

  private Response traces(Page<StoredTurn> page) {
    return Response.streaming(
        JSON,
        out -> {
          try (StoreReader reader = open()) {
            TracePage.write(page, reader, out);
          }
        });
  }

  private StoreReader open() throws SQLException {
    if (store == null) {
      throw new Refusal(Reason.NOT_FOUND, "This gateway has no sessions exporter.");
    }
    return new StoreReader(store, IntakeRecord.DEFAULT_PROJECT);
  }

  private static Page.Query query(Request request) {
    String limit = parameter(request, "limit");
    String order = parameter(request, "order");
    int rows =
        limit == null ? DEFAULT_LIMIT : limit.matches("\\d{1,9}") ? Integer.parseInt(limit) : 0;
    if (rows < 1 || rows > MAX_LIMIT) {
      throw new Refusal(Reason.MALFORMED, "limit must be an integer from 1 to " + MAX_LIMIT + ".");
    }
    if (order != null && !order.equals("asc") && !order.equals("desc")) {
      throw new Refusal(Reason.MALFORMED, "order must be asc or desc.");
    }
    return new Page.Query(rows, "asc".equals(order), parameter(request, "after"));
  }

  /** An empty value counts as none, as a shell loop sends it on its first round. */
  private static @Nullable String parameter(Request request, String name) {
    String value = request.parameters().getOrDefault(name, List.of("")).get(0);
    return value.isEmpty() ? null : value;
  }

  @Override
  public Response refuse(Request request, Refusal refusal) {
    int status = refusal.reason().status();
    String type =
        status >= 500
            ? "server_error"
            : status == 404 ? "not_found_error" : "invalid_request_error";
    return identified(json(status, Shapes.error(type, refusal.getMessage())));
  }

  private static Response json(int status, JsonNode body) {
    return Response.of(status, JSON, body.toString().getBytes(UTF_8));
  }

  private static Response identified(Response response) {
    return response.with("x-request-id", "req_" + UUID.randomUUID());
  }
}
