package dev.turngate.bench;

import dev.turngate.load.ShortTurns;
import dev.turngate.load.Workload;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.SplittableRandom;

/**
 * Makes a web service's traces of five spans, with one request of agent turns after each hundred of
 * those.
 */
final class PlainTraces implements Workload {
  private static final int SPANS_PER_TRACE = 5;
  private static final int PLAIN_REQUESTS_IN_A_ROW = 100;
  private static final Envelope SERVICE = Envelope.of("shop", "http");
  private static final Key ROUTE = Key.of("http.route");
  private static final Key SYSTEM = Key.of("db.system.name");
  private static final Key QUERY = Key.of("db.query.text");

  private final Workload agents = new ShortTurns(Kind.LEAN, ShortTurns.USUAL_TURNS);
  private final SplittableRandom random = new SplittableRandom();
  private int requests;

  @Override
  public Slice next() {
    if (++requests % (PLAIN_REQUESTS_IN_A_ROW + 1) == 0) {
      return agents.next();
    }
    var spans = new ArrayList<Item>();
    while (spans.size() < spansPerRequest()) {
      var trace = new TraceId(random.nextLong(), random.nextLong());
      long root = random.nextLong();
      for (int i = Math.min(SPANS_PER_TRACE, spansPerRequest() - spans.size()) - 1; i >= 0; i--) {
        spans.add(span(trace, root + i, i == 0 ? 0 : root));
      }
    }
    return Requests.encode(spans);
  }

  private Item span(TraceId trace, long id, long parentId) {
    long now = System.currentTimeMillis() * 1_000_000;
    var out =
        new ProtoWriter(300)
            .bytes(Span.TRACE_ID_FIELD_NUMBER, trace.bytes())
            .bytes(Span.SPAN_ID_FIELD_NUMBER, SpanId.bytes(id));
    out.fixed64(Span.START_TIME_UNIX_NANO_FIELD_NUMBER, now)
        .fixed64(Span.END_TIME_UNIX_NANO_FIELD_NUMBER, now + random.nextInt(50_000_000));
    if (parentId == 0) {
      Attributes.write(
          out.text(Span.NAME_FIELD_NUMBER, "GET /orders/{id}"),
          Span.ATTRIBUTES_FIELD_NUMBER,
          ROUTE,
          "/orders/{id}");
    } else {
      out.bytes(Span.PARENT_SPAN_ID_FIELD_NUMBER, SpanId.bytes(parentId))
          .text(Span.NAME_FIELD_NUMBER, "SELECT orders");
      Attributes.write(out, Span.ATTRIBUTES_FIELD_NUMBER, SYSTEM, "postgresql");
      Attributes.write(
          out,
          Span.ATTRIBUTES_FIELD_NUMBER,
          QUERY,
          "SELECT id, customer, total, placed_at FROM orders WHERE id = " + random.nextInt());
    }
    return new Item(SERVICE, out.slice());
  }

  @Override
  public int spansPerRequest() {
    return agents.spansPerRequest();
  }

  /** The last agent turns are left open, which costs nothing that is measured. */
  @Override
  public boolean isBetweenTurns() {
    return true;
  }

  @Override
  public void beSmall(boolean small) {}
}
