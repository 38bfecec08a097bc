package dev.turngate.assemble;

import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.proto.JournalProto;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Resolution;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The logs that earlier releases joined to some of a turn's spans. They are held compressed. */
record EarlierLogs(Map<Long, Compressed> bySpan) implements Logs {
  static EarlierLogs of(SpanLookup lookup, Set<Long> spanIds) throws IOException {
    Map<Long, Compressed> found = new HashMap<>();
    for (long offset : lookup.update().history.offsets) {
      Revision revision = lookup.closed().read(offset);
      for (var call :
          revision == null
              ? List.<JournalProto.Resolution.Call>of()
              : Resolution.decode(revision.resolved()).notes().getCallsList()) {
        if (spanIds.contains(call.getSpanId()) && !call.getLogs().isEmpty()) {
          found.putIfAbsent(
              call.getSpanId(), Compressed.of(Slice.of(call.getLogs().toByteArray())));
        }
      }
    }
    return new EarlierLogs(found);
  }

  @Override
  public Set<Long> keys() {
    return bySpan.keySet();
  }

  @Override
  public List<Item> read(long key) {
    return Requests.items(bySpan.getOrDefault(key, Compressed.EMPTY).plain());
  }
}
