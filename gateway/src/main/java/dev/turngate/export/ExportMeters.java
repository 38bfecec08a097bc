package dev.turngate.export;

import dev.turngate.otlp.Signal;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.BiFunction;

/** One exporter's counts for one signal. docs/metrics.md says how they add up. */
final class ExportMeters {
  final Counter failures;
  final Counter exported;
  final Counter skipped;
  final Counter rejected;
  final Counter parked;
  final Counter dropped;
  final Counter resent;

  ExportMeters(String exporter, Signal signal, MeterRegistry registry) {
    BiFunction<String, String, Counter> counter =
        (name, description) ->
            Counter.builder("turngate." + name)
                .description(description)
                .tag("exporter", exporter)
                .register(registry);
    String unit = signal.unit();
    failures = counter.apply("export.failures", "Tries that failed and will be repeated");
    exported = counter.apply(unit + ".exported", "Delivered");
    skipped =
        counter.apply(
            unit + ".skipped", "Not routed to the exporter, or of a kind that it does not keep");
    rejected = counter.apply(unit + ".rejected", "Dropped from a request by its destination");
    parked = counter.apply(unit + ".parked", "Refused by its destination, and kept in a file");
    dropped = counter.apply(unit + ".dropped", "Taken out of its backlog undelivered");
    resent = counter.apply(unit + ".resent", "Skipped or parked before, and then sent after all");
  }

  /** Counts a request of so many items that the destination accepted. */
  void delivered(long items, Exporter.Receipt receipt) {
    long refused = Math.min(items, receipt.rejected());
    exported.increment((double) (items - receipt.skipped() - refused));
    skipped.increment((double) receipt.skipped());
    rejected.increment((double) refused);
  }
}
