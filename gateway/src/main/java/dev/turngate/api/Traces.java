package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.CountingOutputStream;
import dev.turngate.http.Response;
import dev.turngate.otlp.JsonRequest;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.store.Page;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredTurn;
import dev.turngate.store.Turns;
import dev.turngate.turn.Figure;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.ArrayList;

/** A session as OTLP JSON: its closed turns in pages, or all of it in one stream. */
final class Traces {
  /** A page takes no further trace once it has this size. */
  private static final int PAGE_BYTES = 16 << 20;

  /**
   * Memory is reserved only for a page's first trace, so a turn with more spans than this starts a
   * page.
   */
  private static final int MAX_LATER_SPANS = 10_000;

  private static final int TURNS_AT_ONCE = 100;

  private Traces() {}

  static Response page(Call call) throws SQLException {
    Page<StoredTurn> turns =
        call.read(
            store -> {
              Page<StoredTurn> found = store.turns(call.session()).closed(call.page());
              if (!found.rows().isEmpty()) {
                call.spans(
                    store, found.rows().get(0)); // A refusal must come before the reply starts.
              }
              return found;
            });
    return Response.streaming(
        Call.JSON,
        stream -> {
          try (StoreReader store = call.open()) {
            writePage(turns, store, new CountingOutputStream(stream));
          }
        });
  }

  private static void writePage(Page<StoredTurn> turns, StoreReader store, CountingOutputStream out)
      throws IOException, SQLException {
    var written = new ArrayList<ObjectNode>();
    out.write("{\"data\":[".getBytes(UTF_8));
    for (StoredTurn turn : turns.rows()) {
      if (!written.isEmpty()
          && (out.getCount() >= PAGE_BYTES
              || turn.summary().figures().get(Figure.SPANS) > MAX_LATER_SPANS)) {
        break;
      }
      out.write((written.isEmpty() ? "{\"otlp\":" : ",{\"otlp\":").getBytes(UTF_8));
      var otlp = new JsonRequest(out, Signal.TRACES);
      write(store.spans(turn), otlp);
      otlp.finish();
      ObjectNode trace = Shapes.trace(turn.summary());
      finishObject(trace, out);
      written.add(trace);
    }
    out.write(']');
    ObjectNode list =
        Shapes.list(
            new Page<>(written, turns.hasMore() || written.size() < turns.rows().size()),
            trace -> trace);
    finishObject(list.without("data"), out);
  }

  /** Writes the members that follow a streamed one, and the closing brace. */
  private static void finishObject(ObjectNode members, OutputStream out) throws IOException {
    out.write(("," + members.toString().substring(1)).getBytes(UTF_8));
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
                  for (long spanId : store.spansWithLogs(turn)) {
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
