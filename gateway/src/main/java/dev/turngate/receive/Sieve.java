package dev.turngate.receive;

import dev.turngate.content.Events;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Keeps the logs and metrics that some exporter wants. SDKs send all three signals to one endpoint,
 * so the rest is no error, but the sender is told.
 *
 * @param forwarded the signals that an exporter lists
 * @param joinsMessages whether the store takes the logs that carry a span's messages
 */
public record Sieve(Set<Signal> forwarded, boolean joinsMessages) {
  Ack sift(Signal signal, Slice request, Records records) {
    var kept = new ArrayList<Item>();
    int[] dropped = {0};
    Requests.forEach(
        request,
        item -> {
          if (forwarded.contains(signal)
              || (signal == Signal.LOGS && joinsMessages && Events.ownerOf(item) != null)) {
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
