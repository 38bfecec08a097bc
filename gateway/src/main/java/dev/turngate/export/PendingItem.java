package dev.turngate.export;

import com.google.common.collect.Multimaps;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.SignalRecord;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** An item of a batch that is neither delivered nor parked. */
record PendingItem(Position position, ExportRecord source, Item item) {
  /** The offset of the item's record, and the item's range in it as {@link Progress} counts. */
  record Position(long offset, int from, int to) {}

  /** Returns the batch's items that are not settled, in order. */
  static List<PendingItem> in(Batch.Loaded loaded, Progress progress) {
    var pending = new ArrayList<PendingItem>();
    for (int i = 0; i < loaded.records().size(); i++) {
      ExportRecord record = loaded.records().get(i);
      long offset = loaded.batch().offsets().get(i);
      BitSet settled = progress.settled(offset);
      int from = 0;
      for (Item item : Requests.items(record.body().plain())) {
        int to = from + record.signal().count(List.of(item));
        if (to > from && !settled.get(from)) {
          pending.add(new PendingItem(new Position(offset, from, to), record, item));
        }
        from = to;
      }
    }
    return pending;
  }

  /** Returns a record for the items of each source, with that source's project and time. */
  static List<ExportRecord> records(List<PendingItem> items) {
    return Multimaps.index(items, item -> item.position().offset()).asMap().values().stream()
        .<ExportRecord>map(
            some -> {
              ExportRecord source = some.iterator().next().source();
              return SignalRecord.of(
                  source.signal(),
                  source.key(),
                  source.timeMillis(),
                  some.stream().map(PendingItem::item).toList());
            })
        .toList();
  }
}
