package dev.turngate.export;

import dev.turngate.turn.ExportRecord;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A range of the turn journal that is delivered together.
 *
 * @param offsets of the records in the range that the exporter takes
 * @param unrouted how many new items in the range are not for the exporter
 * @param resent how many of its items the exporter had skipped before
 * @param timeMillis when the first of the records was made
 * @param bytes the size of their items, before compression
 */
record Batch(
    long from,
    long to,
    List<Long> offsets,
    long unrouted,
    long resent,
    long timeMillis,
    long bytes) {
  /** Returns the same range with only some of its records, which are at the given offsets. */
  Loaded with(List<Long> someOffsets, List<ExportRecord> records) {
    return new Loaded(
        new Batch(from, to, someOffsets, unrouted, resent, timeMillis, bytes), records);
  }

  /** A batch with its records in memory, in the order of their offsets. */
  record Loaded(Batch batch, List<ExportRecord> records) {
    /**
     * Returns a batch for each record. Together they cover the same range, and the first has the
     * counts.
     */
    List<Loaded> oneByOne() {
      List<Long> offsets = batch.offsets();
      return IntStream.range(0, offsets.size())
          .mapToObj(
              i ->
                  new Loaded(
                      new Batch(
                          i == 0 ? batch.from() : offsets.get(i),
                          i + 1 < offsets.size() ? offsets.get(i + 1) : batch.to(),
                          List.of(offsets.get(i)),
                          i == 0 ? batch.unrouted() : 0,
                          i == 0 ? batch.resent() : 0,
                          batch.timeMillis(),
                          records.get(i).body().plainBytes()),
                      List.of(records.get(i))))
          .toList();
    }
  }
}
