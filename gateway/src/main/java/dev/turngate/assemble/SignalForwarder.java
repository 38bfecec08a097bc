package dev.turngate.assemble;

import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.route.Routes;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.SignalRecord;
import dev.turngate.turn.TurnKey;
import java.util.List;
import java.util.function.Supplier;

/** Routes logs and metrics, which belong to no turn and so wait for nothing. */
record SignalForwarder(TurnJournalWriter writer, Supplier<Routes> routes) {
  /** {@code origin} is the offset of the request's intake record. */
  void forward(Signal signal, TurnKey key, Slice request, long origin) {
    writer.add(
        List.of(
            new SignalRecord(
                signal,
                key,
                writer.nowMillis(),
                origin,
                writer.intakeEnd(),
                routes.get().judge(key.project()),
                signal.count(Requests.items(request)),
                Compressed.of(request))));
  }
}
