package dev.turngate.testing;

import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Dialects;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Turn;
import dev.turngate.turn.Versions;
import java.util.List;
import java.util.Map;

/** Spans put through the dialects and the rules, with no journal or clock. */
public record Enriched(Summary summary, boolean whole, Map<Long, Seen> spans) {
  public static Enriched of(TestSpan... spans) {
    return of(List.of(spans));
  }

  public static Enriched of(List<TestSpan> spans) {
    return of(Conventions.DEFAULTS, spans);
  }

  public static Enriched of(Conventions conventions, List<TestSpan> spans) {
    var dialects = new Dialects(conventions);
    List<SpanView> views =
        Requests.items(Slice.of(TestSpan.request(spans).toByteArray())).stream()
            .map(SpanView::new)
            .toList();
    var versions = new Versions();
    views.forEach(view -> versions.offer(dialects.read(view)));
    var turn = new Turn(views.get(0).traceId(), versions);
    var enrichment = turn.enrichment("default", true);
    List<Item> items =
        views.stream().map(view -> enrichment.apply(view.item(), view.spanId())).toList();
    return new Enriched(turn.summary(), turn.isWhole(), Seen.byId(Seen.in(Requests.encode(items))));
  }

  public Object get(long spanId, String attribute) {
    return spans.get(spanId).get(attribute);
  }

  /** The types of the spans, in order of their ids. */
  public List<Object> types() {
    return spans.keySet().stream().sorted().map(id -> get(id, "span.type")).toList();
  }
}
