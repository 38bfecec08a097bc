package dev.turngate.turn;

import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.TraceId;
import java.util.List;
import java.util.Map;

/** Logs or metrics, which pass from journal to journal as they came. Its key names no trace. */
public record SignalRecord(
    Signal signal,
    TurnKey key,
    long timeMillis,
    long coveredIntake,
    long intakeEnd,
    Map<String, Integer> destinations,
    int count,
    Compressed body)
    implements ExportRecord {

  /** Wraps items that are on their way to an exporter, and have no place in a journal. */
  public static SignalRecord of(Signal signal, List<Item> items) {
    return of(signal, new TurnKey("", TraceId.INVALID), 0, items);
  }

  public static SignalRecord of(Signal signal, TurnKey key, long timeMillis, List<Item> items) {
    return new SignalRecord(
        signal,
        key,
        timeMillis,
        0,
        0,
        Map.of(),
        signal.count(items),
        Compressed.lazily(Requests.encode(items)));
  }

  public SignalRecord with(Compressed newBody) {
    return new SignalRecord(
        signal, key, timeMillis, coveredIntake, intakeEnd, destinations, count, newBody);
  }
}
