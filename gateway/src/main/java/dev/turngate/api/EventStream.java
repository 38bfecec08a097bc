package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.access.Access;
import dev.turngate.access.Scope;
import dev.turngate.http.Refusal;
import dev.turngate.http.Response;
import dev.turngate.store.Change;
import dev.turngate.store.NotStored;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSession;
import dev.turngate.store.Watch;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * One session's changes as server-sent events. Its thread writes as fast as the client reads. What
 * waits meanwhile is span ids, in a {@link Watch} that overflows rather than grow.
 */
final class EventStream {
  /** How soon a deleted session, a revoked key or a client that has left is noticed. */
  private static final Duration HEARTBEAT = Duration.ofSeconds(2);

  private final Call call;
  private final StoreReader store;
  private final OutputStream out;
  private String status;

  private EventStream(Call call, StoreReader store, OutputStream out, String status) {
    this.call = call;
    this.store = store;
    this.out = out;
    this.status = status;
  }

  static Response open(Call call, Access access) throws SQLException {
    // In OpenAI's API this pads the events that hold streamed text. No event here holds any.
    call.choice("include_obfuscation", List.of("true", "false"));
    String status = call.read(store -> Shapes.status(store.sessions().get(call.session())));
    return Response.streaming(
            "text/event-stream",
            out -> {
              // The head goes out with the first write, so a client that has it misses nothing.
              try (Watch watch = call.store().watch(call.project(), call.session());
                  StoreReader store = call.open()) {
                new EventStream(call, store, out, status).run(watch, access);
              }
            })
        .with("x-accel-buffering", "no");
  }

  private void run(Watch watch, Access access)
      throws IOException, SQLException, InterruptedException {
    try {
      while (watch.end() == null) {
        out.write(":\n\n".getBytes(UTF_8));
        out.flush();
        List<Change> changes = watch.next(HEARTBEAT);
        access.project(call.request(), Scope.AGENTS_READ);
        for (Change change : changes) {
          report(change);
        }
        reportSession();
      }
      if (watch.end() == Watch.End.FELL_BEHIND) {
        fail(
            "server_error",
            "This stream fell too far behind. Read the session again, and reconnect.");
      }
    } catch (NotStored e) {
      fail("not_found_error", String.valueOf(e.getMessage()));
    } catch (Refusal e) {
      fail("invalid_request_error", e.getMessage());
    }
  }

  private void report(Change change) throws IOException, SQLException {
    var events = new TurnEvents(call.session(), change);
    while (!events.isDone()) {
      for (ObjectNode event : store.atOnce(() -> events.next(store))) {
        if (event.path("type").asText().endsWith("turn.in_progress")) {
          reportSession();
        }
        send(event);
      }
    }
  }

  private void reportSession() throws IOException, SQLException {
    StoredSession session = store.atOnce(() -> store.sessions().get(call.session()));
    if (!Shapes.status(session).equals(status)) {
      status = Shapes.status(session);
      send(TurnEvents.event("agent.session." + status).set("session", Shapes.session(session)));
    }
  }

  private void fail(String type, String message) throws IOException {
    send(
        TurnEvents.event("error")
            .put("session_id", call.session())
            .set("error", Shapes.error(type, type, message)));
  }

  private void send(ObjectNode event) throws IOException {
    out.write(
        ("event: " + event.path("type").asText() + "\ndata: " + event + "\n\n").getBytes(UTF_8));
  }
}
