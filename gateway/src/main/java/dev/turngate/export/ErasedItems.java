package dev.turngate.export;

import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.privacy.Erasures;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.Revision;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Takes what has been erased out of a batch. To its exporter it counts as skipped. */
record ErasedItems(Progress progress, ExportMeters meters) {
  /**
   * Marks erased records as done and erased logs as settled, and returns the records that are left.
   */
  Batch.Loaded without(Batch.Loaded loaded, Erasures erasures) {
    Batch batch = loaded.batch();
    var offsets = new ArrayList<Long>();
    var records = new ArrayList<ExportRecord>();
    for (int i = 0; i < batch.offsets().size(); i++) {
      long offset = batch.offsets().get(i);
      ExportRecord record = loaded.records().get(i);
      if (record instanceof Revision revision && erasures.cover(revision)) {
        if (!progress.isDone(offset)) {
          meters.skipped.increment(
              (double)
                  Math.max(
                      0,
                      ExportRecord.countNew(List.of(record))
                          - progress.settled(offset).cardinality()));
          progress.done(
              offset, i + 1 < batch.offsets().size() ? batch.offsets().get(i + 1) : batch.to());
        }
        continue;
      }
      if (record.signal() == Signal.LOGS && erasures.concern(record.key().project())) {
        settleLogs(record, offset, erasures);
      }
      offsets.add(offset);
      records.add(record);
    }
    return batch.with(offsets, records);
  }

  private void settleLogs(ExportRecord record, long offset, Erasures erasures) {
    BitSet settled = progress.settled(offset);
    List<Item> logs = Requests.items(record.body().plain());
    for (int i = 0; i < logs.size(); i++) {
      if (!settled.get(i) && erasures.coverLog(record.key().project(), logs.get(i))) {
        progress.settle(offset, i, i + 1);
        meters.skipped.increment();
      }
    }
  }
}
