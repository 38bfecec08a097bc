package dev.turngate.store;

import com.google.common.collect.SetMultimap;
import dev.turngate.content.Events;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Messages that came as logs. They are filed under their span's id, before or after it arrives. */
final class EventRows {
  private EventRows() {}

  /** Returns how many of the log records were kept, and adds their spans to {@code touched}. */
  static int write(
      ExportRecord logs,
      Database database,
      Tombstones tombstones,
      SetMultimap<TurnKey, Long> touched)
      throws SQLException {
    Map<Events.Owner, List<Item>> bySpan = new LinkedHashMap<>();
    for (Item log : Requests.items(logs.body().plain())) {
      Events.Owner owner = Events.ownerOf(log);
      if (owner != null) {
        bySpan.computeIfAbsent(owner, key -> new ArrayList<>()).add(log);
      }
    }

    int kept = 0;
    for (var span : bySpan.entrySet()) {
      var trace = new TurnKey(logs.key().project(), span.getKey().traceId());
      if (tombstones.cover(trace)) {
        continue;
      }
      kept += span.getValue().size();
      List<Item> unseen = unseen(span.getValue(), read(trace, span.getKey().spanId(), database));
      if (!unseen.isEmpty()) {
        Slice request = Requests.encode(unseen);
        database.update(
            "INSERT INTO events (project, trace_id, span_id, digest, stored_millis, body) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            trace.project(),
            trace.traceId().bytes().copy(),
            span.getKey().spanId(),
            request.crc32c(),
            logs.timeMillis(),
            Compressed.of(request).zstd().copy());
        touched.put(trace, span.getKey().spanId());
      }
    }
    return kept;
  }

  /** An import brings the same logs in other requests and another encoding. */
  private static List<Item> unseen(List<Item> logs, List<Item> stored) {
    Set<Slice> known =
        stored.stream().map(log -> log.canonical(Signal.LOGS)).collect(Collectors.toSet());
    return known.isEmpty()
        ? logs
        : logs.stream().filter(log -> !known.contains(log.canonical(Signal.LOGS))).toList();
  }

  /** Returns the spans of a trace that have logs, in the order that their first logs came. */
  static List<Long> spanIds(TurnKey trace, Database database) throws SQLException {
    return database.list(
        "SELECT span_id FROM events WHERE project = ? AND trace_id = ? GROUP BY span_id ORDER BY min(ref)",
        row -> row.getLong(1),
        trace.project(),
        trace.traceId().bytes().copy());
  }

  static List<Item> read(TurnKey trace, long spanId, Database database) throws SQLException {
    var logs = new ArrayList<Item>();
    database.forEach(
        "SELECT body FROM events WHERE project = ? AND trace_id = ? AND span_id = ? ORDER BY ref",
        row -> Requests.forEach(Columns.compressed(row.getBytes(1)).plain(), logs::add),
        trace.project(),
        trace.traceId().bytes().copy(),
        spanId);
    return logs;
  }

  static void erase(TurnKey trace, long spanId, Database database) throws SQLException {
    database.update(
        "DELETE FROM events WHERE project = ? AND trace_id = ? AND span_id = ?",
        trace.project(),
        trace.traceId().bytes().copy(),
        spanId);
  }
}
