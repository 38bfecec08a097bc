package dev.turngate.store;

import dev.turngate.export.Exporter;
import dev.turngate.otlp.Signal;
import dev.turngate.turn.ExportRecord;

/** Feeds the session store, a batch to a transaction. */
record StoreExporter(SessionStore store) implements Exporter {

  /** Batches are held compressed, so they can be large. */
  @Override
  public int batchBytes() {
    return 16 << 20;
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    return batch -> new Receipt(ExportRecord.countNew(batch) - store.write(batch), 0, "");
  }
}
