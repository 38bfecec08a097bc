package dev.turngate.exporters;

import dev.turngate.export.Exporter;
import dev.turngate.export.ExporterContext;
import dev.turngate.export.ExporterSettings;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.route.Subscription;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import java.util.List;
import java.util.Objects;

/**
 * Prints to standard output what its routes give it: a line for each span, or all of it as JSON.
 */
public record DebugExporter(Verbosity verbosity, Subscription subscription)
    implements Exporter, ExporterSettings {
  private static final Key TYPE = Key.of("turngate.span.type");

  /** How much. */
  public enum Verbosity {
    /** A line for each turn. */
    BASIC,
    NORMAL,
    DETAILED
  }

  public static DebugExporter read(Setting exporter) {
    ExporterSettings.allow(exporter, "verbosity", "signals", "normalize");
    return new DebugExporter(
        Values.choice(exporter.get("verbosity"), Verbosity.NORMAL),
        ExporterSettings.forward(exporter, false));
  }

  /** This exporter has no state, so it is its own settings. */
  @Override
  public Exporter open(ExporterContext context) {
    return this;
  }

  @Override
  public int batchBytes() {
    return 1 << 20;
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    return this::send;
  }

  private Receipt send(List<ExportRecord> batch) {
    for (ExportRecord record : batch) {
      if (record instanceof Revision revision) {
        Summary turn = revision.summary();
        String tokens = turn.usage().total() < 0 ? "unknown" : Long.toString(turn.usage().total());
        print(
            "trace %s %s: %d of %d spans, %s tokens"
                .formatted(
                    record.key().traceId().hex(),
                    turn.outcome().label(),
                    record.count(),
                    turn.figures().get(Figure.SPANS),
                    tokens));
      } else {
        print(record.signal().label() + ": " + record.count());
      }
      if (verbosity == Verbosity.DETAILED) {
        print(ProtoToJson.convert(record.body().plain(), record.signal().request()).text());
      } else if (verbosity == Verbosity.NORMAL && record.signal() == Signal.TRACES) {
        Requests.forEach(record.body().plain(), item -> print(line(new SpanView(item))));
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
