package dev.turngate.export;

import dev.turngate.turn.ExportRecord;
import java.util.List;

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
  /** A batch with its records in memory, in the order of their offsets. */
  record Loaded(Batch batch, List<ExportRecord> records) {}
}
