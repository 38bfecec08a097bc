package dev.turngate.store;

import dev.turngate.export.Exporter;
import dev.turngate.otlp.Signal;
import dev.turngate.turn.ExportRecord;
import java.time.Duration;

/** Feeds the session store, a batch to a transaction. */
final class StoreExporter implements Exporter {
  /**
   * After a batch of so many records, the next waits longer. A commit writes every page that it
   * touched, and larger batches share more of them.
   */
  private static final int BUSY_RECORDS = 20;

  private static final Duration BUSY_LINGER = Duration.ofMillis(500);

  private final SessionStore store;
  private volatile boolean isBusy;

  StoreExporter(SessionStore store) {
    this.store = store;
  }

  @Override
  public Duration linger() {
    return isBusy ? BUSY_LINGER : Exporter.super.linger();
  }

  /** Batches are held compressed, so they can be large. */
  @Override
  public int batchBytes() {
    return 16 << 20;
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    return batch -> {
      isBusy = batch.size() >= BUSY_RECORDS;
      return new Receipt(ExportRecord.countNew(batch) - store.write(batch), 0, "");
    };
  }
}
