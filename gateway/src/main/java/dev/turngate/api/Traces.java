package dev.turngate.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.turngate.http.Response;
import dev.turngate.otlp.JsonRequest;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SliceStream;
import dev.turngate.store.Page;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredTurn;
import dev.turngate.store.Turns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session as OTLP JSON: its closed turns in pages, or all of it in one stream. */
final class Traces {
  private static final int MAX_PAGE_BYTES = 16 << 20;

  /**
   * This much of a page is kept for the list's own members, whose two ids have a few hundred
   * characters at most.
   */
  private static final int ENVELOPE_BYTES = 8 << 10;

  private static final int TURNS_AT_ONCE = 100;

  private Traces() {}

  static Response page(Call call) throws SQLException {
    return call.read(
        store -> {
          Page<StoredTurn> turns = store.turns(call.session()).closed(call.page());
          var traces = new ArrayList<ObjectNode>();
          int room = MAX_PAGE_BYTES - ENVELOPE_BYTES;
          for (StoredTurn turn : turns.rows()) {
            ObjectNode trace = Shapes.trace(turn.summary());
            room -= Slice.of(trace.toString()).length() + ",\"otlp\":,".length();
            Slice otlp = otlp(call.spans(store, turn), room);
            if (otlp == null) {
              break;
            }
            room -= otlp.length();
            call.charge(3L * otlp.length());
            traces.add(trace.putRawValue("otlp", new RawValue(otlp.text())));
          }
          return traces.isEmpty() && !turns.rows().isEmpty()
              ? tooLarge(turns.rows().get(0))
              : call.json(
                  Shapes.list(
                      new Page<>(traces, turns.hasMore() || traces.size() < turns.rows().size()),
                      trace -> trace));
        });
  }

  /** Returns null if the trace needs more than {@code room} bytes. */
  private static @Nullable Slice otlp(StoredSpans spans, int room) throws SQLException {
    var bytes = new SliceStream(4096, room);
    try {
      var out = new JsonRequest(bytes, Signal.TRACES);
      write(spans, out);
      out.finish();
      return bytes.slice();
    } catch (SliceStream.Full e) {
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Response tooLarge(StoredTurn turn) {
    return ApiEndpoint.error(
        400,
        Shapes.error(
            "invalid_request_error",
            "trace_too_large",
            "The next trace is over 16 MiB. The session's /otlp has no limit. To go on here, pass after="
                + turn.summary().turnId()));
  }

  /** Streams every turn's spans, and then the messages that came as logs. */
  static Response download(Call call) throws SQLException {
    call.read(store -> store.sessions().get(call.session()));
    return Response.streaming(
        Call.JSON,
        stream -> {
          try (StoreReader store = call.open()) {
            var out = new JsonRequest(stream, Signal.TRACES);
            forEachTurn(
                store.turns(call.session()),
                turn -> {
                  StoredSpans spans = turn.open() ? store.snapshot(turn) : store.spans(turn);
                  if (spans != null) {
                    write(spans, out);
                  }
                });
            forEachTurn(
                store.turns(call.session()),
                turn -> {
                  for (long spanId :
                      turn.part() == 0 ? store.spansWithLogs(turn) : List.<Long>of()) {
                    out.add(Signal.LOGS, Requests.encode(store.logs(turn, spanId)));
                  }
                });
            out.finish();
          }
        });
  }

  private interface TurnVisitor {
    void accept(StoredTurn turn) throws IOException, SQLException;
  }

  private static void forEachTurn(Turns turns, TurnVisitor visitor)
      throws IOException, SQLException {
    String after = null;
    for (boolean more = true; more; ) {
      Page<StoredTurn> page = turns.list(new Page.Query(TURNS_AT_ONCE, true, after));
      for (StoredTurn turn : page.rows()) {
        visitor.accept(turn);
        after = turn.summary().turnId();
      }
      more = page.hasMore();
    }
  }

  private static void write(StoredSpans spans, JsonRequest out) throws IOException, SQLException {
    for (int chunk = 0; chunk < spans.chunks(); chunk++) {
      out.add(Signal.TRACES, Requests.encode(spans.enriched(chunk)));
    }
  }
}
