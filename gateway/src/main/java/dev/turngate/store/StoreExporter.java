package dev.turngate.store;

import dev.turngate.export.Exporter;
import dev.turngate.otlp.Signal;
import dev.turngate.turn.Parcel;
import java.util.Set;

/** Feeds the session store, a batch to a transaction. */
public record StoreExporter(SessionStore store) implements Exporter {
  @Override
  public boolean amends() {
    return true;
  }

  /** Batches are held compressed, so they can be large. */
  @Override
  public int batchBytes() {
    return 16 << 20;
  }

  @Override
  public Set<Signal> signals() {
    return Set.of(Signal.TRACES, Signal.LOGS);
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    return batch -> new Receipt(Parcel.news(batch) - store.write(batch), 0, "");
  }
}
