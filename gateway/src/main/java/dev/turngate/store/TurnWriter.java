package dev.turngate.store;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges revisions into what the store has of their turn. */
final class TurnWriter {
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
      append(rows.insert(first.key(), 0, first.summary()), first); // The usual case.
    } else {
      merge(revisions, place);
    }
    return true;
  }

  /** The store may know spans that the assembler has forgotten, so it summarises for itself. */
  private void merge(List<Revision> revisions, TurnRows.@Nullable Place place) throws SQLException {
    TurnKey key = revisions.get(0).key();
    int part = place == null ? 0 : place.part();
    Versions versions = place == null ? new Versions() : versions(place.ref());
    var news = new ArrayList<Revision>();
    for (Revision revision : revisions) {
      if (versions.size() >= Versions.MAX_SPANS) {
        save(key, part, place, versions, news);
        part++;
        place = null;
        versions = new Versions();
        news.clear();
      }
      if ((part == 0 || !isStored(revision)) && offer(revision.facts(), versions)) {
        news.add(revision);
      }
    }
    save(key, part, place, versions, news);
  }

  private void save(
      TurnKey key, int part, TurnRows.@Nullable Place place, Versions versions, List<Revision> news)
      throws SQLException {
    if (news.isEmpty()) {
      return;
    }
    var summary = new Turn(key.traceId(), versions).summary();
    if (summary.counts().spans() == 0) {
      return; // Facts of a trace alone, whose spans went by before there was a store.
    }
    long turn = place == null ? rows.insert(key, part, summary) : rows.update(key, place, summary);
    for (Revision revision : news) {
      append(turn, revision);
    }
  }

  private Versions versions(long turn) throws SQLException {
    var versions = new Versions();
    database.list(
        "SELECT facts FROM chunks WHERE turn = ?",
        row -> offer(new Compressed(Slice.of(row.getBytes(1))), versions),
        turn);
    return versions;
  }

  /** Returns whether any of the facts is news. */
  private static boolean offer(Compressed encoded, Versions versions) {
    boolean news = false;
    for (Facts facts : FactsCodec.decode(encoded)) {
      news |= versions.offer(facts);
    }
    return news;
  }

  /** Finds a repeated revision in the earlier parts of a trace, whose facts are not loaded. */
  private boolean isStored(Revision revision) throws SQLException {
    return database.number(
            """
            SELECT 1 FROM turns JOIN chunks ON chunks.turn = turns.ref
            WHERE project = ? AND trace_id = ? AND facts = ?
            """,
            revision.key().project(),
            revision.key().traceId().bytes().copy(),
            revision.facts().frame().copy())
        != null;
  }

  private void append(long turn, Revision revision) throws SQLException {
    database.update(
        "INSERT INTO chunks (turn, facts, body) VALUES (?, ?, ?)",
        turn,
        revision.facts().frame().copy(),
        revision.body().frame().copy());
  }
}
