package dev.turngate.export;

import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Prints to standard output what its routes give it: a line for each span, or all of it as JSON.
 */
public record DebugExporter(Verbosity verbosity, Set<Signal> signals) implements Exporter {
  private static final Key TYPE = Key.of("turngate.span.type");

  /** How much. */
  public enum Verbosity {
    /** A line for each turn. */
    BASIC,
    NORMAL,
    DETAILED
  }

  @Override
  public int batchBytes() {
    return 1 << 20;
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    return this::send;
  }

  private Receipt send(List<Parcel> batch) {
    for (Parcel parcel : batch) {
      if (parcel instanceof Revision revision) {
        Summary turn = revision.summary();
        String tokens = turn.usage().total() < 0 ? "unknown" : Long.toString(turn.usage().total());
        print(
            "trace %s %s: %d of %d spans, %s tokens"
                .formatted(
                    parcel.key().traceId().hex(),
                    turn.outcome().label(),
                    parcel.count(),
                    turn.counts().spans(),
                    tokens));
      } else {
        print(parcel.signal().label() + ": " + parcel.count());
      }
      if (verbosity == Verbosity.DETAILED) {
        print(ProtoToJson.convert(parcel.body().plain(), parcel.signal().request()).text());
      } else if (verbosity == Verbosity.NORMAL && parcel.signal() == Signal.TRACES) {
        Requests.forEach(parcel.body().plain(), item -> print(line(new SpanView(item))));
      }
    }
    return Receipt.ALL_KEPT;
  }

  private static String line(SpanView span) {
    String type = Objects.requireNonNullElse(span.attributes().text(TYPE), "other");
    return "  %s %-10s %s".formatted(SpanId.hex(span.spanId()), type, span.name());
  }

  private static void print(String line) {
    System.out.println(Text.printable(line));
  }
}
