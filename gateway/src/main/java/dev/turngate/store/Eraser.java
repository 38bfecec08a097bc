package dev.turngate.store;

import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Takes turns out of the store, with all their rows. It serves one transaction. */
final class Eraser {
  private final Database database;
  private final SearchIndex index;
  private final TurnRows rows;
  private final Rollups rollups;

  /** Erases turns in a transaction that does nothing else. */
  static void eraseNow(Database database, Collection<Long> turns, boolean thorough)
      throws SQLException {
    var index = new SearchIndex(database);
    var rollups = new Rollups(database);
    new Eraser(database, index, rollups).erase(turns);
    if (thorough) {
      index.flushErased();
    } else {
      index.flush(false);
    }
    rollups.flush();
  }

  Eraser(Database database, SearchIndex index, Rollups rollups) {
    this.rollups = rollups;
    this.database = database;
    this.index = index;
    rows = new TurnRows(database);
  }

  /** Erases the turns that only repeat calls, among these and those that share a call with them. */
  void eraseRepeats(Collection<Long> turns) throws SQLException {
    var traces = new ArrayList<TurnKey>();
    for (long ref : Responses.repeats(database, turns)) {
      database.forEach(
          "SELECT project, trace_id FROM turns WHERE ref = ?",
          row -> traces.add(new TurnKey(row.getString(1), TraceId.of(Slice.of(row.getBytes(2))))),
          ref);
    }
    if (!traces.isEmpty()) {
      // Another node may be changing the same turns, so they are looked for again under the lock.
      database.lock(traces.stream());
      erase(Responses.repeats(database, turns));
    }
  }

  /** Erases turns with their spans, logs and scores. */
  void erase(Collection<Long> turns) throws SQLException {
    ChunkWriter.detach(database, turns);
    List<TurnRows.Row> erased = new ArrayList<>();
    for (long ref : turns) {
      erased.add(rows.get(ref));
      database.update("DELETE FROM scores WHERE turn = ?", ref);
    }
    eraseRows(erased);
    for (TurnRows.Row row : erased) {
      eraseLogs(row);
      database.update("DELETE FROM chunks WHERE turn = ?", row.ref());
    }
  }

  /** The logs of a trace's other turns stay. */
  private void eraseLogs(TurnRows.Row erased) throws SQLException {
    TurnKey key = erased.key();
    List<Long> spanIds = EventRows.spanIds(key, database);
    if (!spanIds.isEmpty() && rows.count(key) > 0) {
      spanIds.retainAll(
          Set.copyOf(
              new StoredSpans(database, key, Chunk.ofTurn(database, erased.ref()))
                  .logKeys()
                  .values()));
    }
    for (long spanId : spanIds) {
      EventRows.erase(key, spanId, database);
    }
  }

  /**
   * Erases all that follows from the turns' spans, but leaves their chunks, logs and scores. A
   * session goes with its last turn.
   */
  void eraseRows(List<TurnRows.Row> turns) throws SQLException {
    Set<Long> sessions = new HashSet<>();
    Map<Long, SessionRows.Totals> changes = new HashMap<>();
    for (TurnRows.Row row : turns) {
      long ref = row.ref();
      sessions.add(row.session());
      lock(row.session());
      changes.computeIfAbsent(row.session(), first -> new SessionRows.Totals()).remove(row.turn());
      rollups.remove(row);
      ScoreRows.detach(database, ref);
      sessions.addAll(
          database.list(
              "DELETE FROM former_turns WHERE turn = ? RETURNING session",
              each -> each.getLong(1),
              ref));

      database.update("DELETE FROM subagent_turns WHERE turn = ?", ref);
      Responses.remove(database, ref);
      rows.delete(row);
      index.remove(ref);
    }
    for (long session : sessions) {
      lock(session);
      new SessionRows(database)
          .update(session, changes.getOrDefault(session, new SessionRows.Totals()));
      if (database.number("DELETE FROM sessions WHERE ref = ? AND turns = 0 RETURNING ref", session)
          != null) {
        database.update("DELETE FROM former_turns WHERE session = ?", session);
      }
    }
  }

  private void lock(long session) throws SQLException {
    database.lock(
        database
            .list(
                "SELECT project, id FROM sessions WHERE ref = ?",
                row -> Watches.Session.of(row.getString(1), row.getString(2)),
                session)
            .stream());
  }
}
