package dev.turngate.store;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Merges revisions into what the store has of their turn. */
final class TurnWriter {
  /** A span of the body that has no facts here is never read. */
  private record Chunk(Compressed facts, Compressed body) {}

  private final Database database;
  private final TurnRows rows;

  TurnWriter(Database database) {
    this.database = database;
    this.rows = new TurnRows(database);
  }

  /** Takes revisions of one turn. Returns false if it is no agent's turn, and so is not kept. */
  boolean write(List<Revision> revisions) throws SQLException {
    Revision first = revisions.get(0);
    TurnRows.Place place = rows.find(first.key());
    if (place == null && revisions.stream().noneMatch(each -> each.summary().isAgentWork())) {
      return false;
    }
    if (place == null
        && revisions.size() == 1
        && first.summary().counts().spans() == first.count()) {
      // The usual case: a whole turn at once.
      append(rows.insert(first.key(), 0, first.summary()), new Chunk(first.facts(), first.body()));
    } else {
      merge(revisions, place, place == null ? 0 : place.part());
    }
    return true;
  }

  /** The store may know spans that the assembler has forgotten, so it summarises for itself. */
  private void merge(List<Revision> revisions, TurnRows.@Nullable Place place, int part)
      throws SQLException {
    TurnKey key = revisions.get(0).key();
    Versions versions = place == null ? new Versions() : versions(place.ref());
    Set<Long> elsewhere = part == 0 ? Set.of() : inEarlierParts(revisions, part);
    var news = new ArrayList<Chunk>();
    int taken = 0;
    while (taken < revisions.size() && versions.size() < Versions.MAX_SPANS) {
      Revision revision = revisions.get(taken++);
      List<Facts> winners = FactsCodec.decode(revision.facts());
      winners.removeIf(facts -> elsewhere.contains(facts.spanId()) || !versions.offer(facts));
      if (!winners.isEmpty()) {
        news.add(new Chunk(FactsCodec.encode(winners), revision.body()));
      }
    }
    // Facts of a trace alone, whose spans went by before there was a store, make no turn.
    if (!news.isEmpty() && (versions.size() > 1 || !versions.has(0))) {
      var summary = new Turn(key.traceId(), versions).summary();
      long turn =
          place == null ? rows.insert(key, part, summary) : rows.update(key, place, summary);
      for (Chunk chunk : news) {
        append(turn, chunk);
      }
    }
    if (taken < revisions.size()) {
      merge(revisions.subList(taken, revisions.size()), null, part + 1);
    }
  }

  private Versions versions(long turn) throws SQLException {
    var versions = new Versions();
    database.forEach(
        "SELECT facts FROM chunks WHERE turn = ?",
        row -> facts(row).forEach(versions::offer),
        turn);
    return versions;
  }

  /**
   * Which of these spans the trace's full parts have, whose facts would not fit in memory at once.
   */
  private Set<Long> inEarlierParts(List<Revision> revisions, int part) throws SQLException {
    Set<Long> arriving = new HashSet<>();
    revisions.forEach(
        each -> FactsCodec.decode(each.facts()).forEach(facts -> arriving.add(facts.spanId())));
    Set<Long> found = new HashSet<>();
    TurnKey key = revisions.get(0).key();
    database.forEach(
        """
        SELECT facts FROM turns JOIN chunks ON chunks.turn = turns.ref
        WHERE project = ? AND trace_id = ? AND part < ?
        """,
        row ->
            facts(row).stream().map(Facts::spanId).filter(arriving::contains).forEach(found::add),
        key.project(),
        key.traceId().bytes().copy(),
        part);
    return found;
  }

  private static List<Facts> facts(ResultSet row) throws SQLException {
    return FactsCodec.decode(new Compressed(Slice.of(row.getBytes(1))));
  }

  private void append(long turn, Chunk chunk) throws SQLException {
    database.update(
        "INSERT INTO chunks (turn, facts, body) VALUES (?, ?, ?)",
        turn,
        chunk.facts().frame().copy(),
        chunk.body().frame().copy());
  }
}
