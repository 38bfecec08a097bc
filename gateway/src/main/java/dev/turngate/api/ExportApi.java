package dev.turngate.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.access.Scope;
import dev.turngate.archive.Rows;
import dev.turngate.archive.Table;
import dev.turngate.content.Trees;
import dev.turngate.dialect.SpanType;
import dev.turngate.http.Response;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.SpanView;
import dev.turngate.privacy.FactScrubber;
import dev.turngate.privacy.Privacy;
import dev.turngate.privacy.Scrubber;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreEvents;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredTurn;
import dev.turngate.store.TurnFilter;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Tally;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;

/** Streams stored turns as the rows of the archive's tables, one JSON object to a line. */
record ExportApi(Clock clock) {
  static final String PATH = "/v1/export";

  Operation operation() {
    return new Operation("GET", PATH, Scope.TRACES_READ, this::stream)
        .taking(Filters.PARAMETERS)
        .taking("content");
  }

  private Response stream(Call call) throws SQLException {
    TurnFilter filter = Filters.read(call);
    boolean hasContent = !"drop".equals(call.choice("content", List.of("keep", "drop")));
    try (StoreReader store = call.open()) {
      store.checkListable(filter.fromMillis());
    }
    return Response.streaming(
        "application/x-ndjson",
        out -> {
          try (StoreReader store = call.open()) {
            store.forEachTurn(filter, turn -> write(call.project(), turn, store, hasContent, out));
          }
        });
  }

  private void write(
      String project, StoredTurn stored, StoreReader store, boolean hasContent, OutputStream out)
      throws IOException, SQLException {
    StoredSpans spans = store.snapshot(stored);
    if (spans == null) {
      return;
    }
    Summary turn = stored.summary();
    var dropper = new Scrubber(Privacy.DROP);
    FactScrubber facts = FactScrubber.dropping();
    var rows =
        new Rows(
            new TurnKey(project, stored.traceId()),
            hasContent
                ? turn
                : facts.scrub(turn, stored.traceId()).withMetadata(facts.allowed(turn.metadata())),
            spans.turn().hasTop(),
            1,
            clock.millis());
    write(Table.TURNS, rows.ofTurn(), out);
    for (Step step : spans.inStoredOrder()) {
      Item span = spans.span(step);
      write(
          Table.STEPS,
          hasContent
              ? rows.ofStep(
                  Tally.rowOf(step),
                  new SpanView(span).name(),
                  step.type() == SpanType.OTHER ? null : spans.content(step))
              : rows.ofStep(
                  facts.scrub(Tally.rowOf(step)),
                  new SpanView(scrub(dropper, Signal.TRACES, span)).name(),
                  null),
          out);
    }
    for (Score sent : stored.scores()) {
      Score score =
          hasContent
              ? sent
              : ScoreEvents.read(scrub(dropper, Signal.LOGS, ScoreEvents.write(sent)));
      if (score != null) {
        write(Table.SCORES, Rows.ofScore(project, score, clock.millis()), out);
      }
    }
  }

  private static Item scrub(Scrubber scrubber, Signal signal, Item item) {
    return Requests.items(scrubber.scrub(signal, Requests.encode(List.of(item)))).get(0);
  }

  private static void write(Table table, ObjectNode row, OutputStream out) throws IOException {
    out.write(Trees.JSON.writeValueAsBytes(row.put("table", table.label())));
    out.write('\n');
  }
}
