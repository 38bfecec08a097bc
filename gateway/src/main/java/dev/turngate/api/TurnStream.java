package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.access.Access;
import dev.turngate.access.Scope;
import dev.turngate.http.Response;
import dev.turngate.store.Change;
import dev.turngate.store.SessionStore;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredTurn;
import dev.turngate.store.Watch;
import java.time.Duration;
import java.util.List;

/**
 * Every turn of a project as it closes, as server-sent events. It ends if its reader falls behind.
 */
final class TurnStream {
  static final String PATH = DashboardApi.PATH + "/turns";
  private static final Duration HEARTBEAT = Duration.ofSeconds(2);

  private TurnStream() {}

  static Response open(Call call, Access access) {
    SessionStore store = call.store();
    return Response.streaming(
            "text/event-stream",
            out -> {
              try (Watch watch = store.watchClosing(call.project());
                  StoreReader reader = call.open()) {
                while (watch.end() == null) {
                  out.write(":\n\n".getBytes(UTF_8));
                  out.flush();
                  List<Change> changes = watch.next(HEARTBEAT);
                  access.project(call.request(), Scope.AGENTS_READ);
                  for (Change change : changes) {
                    StoredTurn turn = reader.turn(change.traceId(), change.part());
                    out.write(
                        (turn == null ? "" : "data: " + Shapes.turn(turn) + "\n\n")
                            .getBytes(UTF_8));
                  }
                }
              }
            })
        .with("x-accel-buffering", "no");
  }
}
