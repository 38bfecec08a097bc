package dev.turngate.store;

import dev.turngate.content.Events;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Parcel;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Messages that came as logs. They are filed under their span's id, before or after it arrives. */
final class EventRows {
  private EventRows() {}

  /** Returns how many of the log records were messages. */
  static int write(Parcel logs, Database database) throws SQLException {
    Map<Events.Owner, List<Item>> bySpan = new LinkedHashMap<>();
    for (Item log : Requests.items(logs.body().plain())) {
      Events.Owner owner = Events.ownerOf(log);
      if (owner != null) {
        bySpan.computeIfAbsent(owner, key -> new ArrayList<>()).add(log);
      }
    }
    int kept = 0;
    for (var span : bySpan.entrySet()) {
      Slice request = Requests.encode(span.getValue());
      database.update(
          "INSERT OR IGNORE INTO events (project, trace_id, span_id, digest, body) VALUES (?, ?, ?, ?, ?)",
          logs.key().project(),
          span.getKey().traceId().bytes().copy(),
          span.getKey().spanId(),
          request.hashCode(),
          Compressed.of(request).frame().copy());
      kept += span.getValue().size();
    }
    return kept;
  }

  static List<Item> read(String project, Events.Owner span, Database database) throws SQLException {
    return database
        .list(
            "SELECT body FROM events WHERE project = ? AND trace_id = ? AND span_id = ? ORDER BY ref",
            row -> Requests.items(new Compressed(Slice.of(row.getBytes(1))).plain()),
            project,
            span.traceId().bytes().copy(),
            span.spanId())
        .stream()
        .flatMap(List::stream)
        .toList();
  }
}
