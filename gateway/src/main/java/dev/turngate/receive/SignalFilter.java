package dev.turngate.receive;

import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Keeps the logs and metrics that some exporter wants. SDKs send all three signals to one endpoint,
 * so the rest is no error, but the sender is told.
 */
public record SignalFilter(BiPredicate<Signal, Item> isWanted) {
  Ack apply(Signal signal, Slice request, Records records) {
    var kept = new ArrayList<Item>();
    int[] dropped = {0};
    Requests.forEach(
        request,
        item -> {
          if (isWanted.test(signal, item)) {
            Records.checkRoom(kept.size());
            kept.add(item);
          } else {
            dropped[0] += signal.count(List.of(item));
          }
        });
    var kind = signal == Signal.LOGS ? IntakeRecord.Kind.LOGS : IntakeRecord.Kind.METRICS;
    records.add(kind, TraceId.INVALID, kept);
    String why = "not kept: no exporter lists " + signal.label() + " under signals";
    return new Ack(signal.count(kept), dropped[0], why);
  }
}
