package dev.turngate.store;

import dev.turngate.otlp.Requests;
import dev.turngate.otlp.SpanId;
import dev.turngate.privacy.Erasures;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.LogOwners;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the revisions of traces into the store. It serves one transaction. */
final class TurnWriter {
  private final Database database;
  private final Tombstones tombstones;
  private final Erasures erasures;
  private final long nowMillis;
  private final TurnRows rows;
  private final TurnDescriber describer;

  /** Whether it has erased a turn, of which the database may still hold copies. */
  boolean hasErased;

  TurnWriter(Database database, Tombstones tombstones, Erasures erasures, long nowMillis) {
    this.erasures = erasures;
    this.database = database;
    this.tombstones = tombstones;
    this.nowMillis = nowMillis;
    rows = new TurnRows(database);
    describer = new TurnDescriber(database, tombstones);
  }

  /**
   * Takes revisions of one trace, and returns how many new spans it kept. It keeps none of a turn
   * that is no agent's, that no route leads here, or that was deleted.
   */
  long write(List<Revision> revisions) throws SQLException {
    List<Revision> withSpans =
        revisions.stream().filter(each -> each.kind() != Revision.Kind.ALERT).toList();
    long kept = withSpans.isEmpty() ? 0 : writeSpans(withSpans);
    for (Revision revision : revisions) {
      if (revision.kind() == Revision.Kind.ALERT) {
        rows.addAlert(revision);
      }
    }
    return kept;
  }

  private long writeSpans(List<Revision> revisions) throws SQLException {
    TurnKey key = revisions.get(0).key();
    boolean isPreview = revisions.stream().allMatch(each -> each.kind() == Revision.Kind.OPEN);
    var wanted = new ArrayList<Revision>();
    for (Revision revision : revisions) {
      if (tombstones.cover(revision)) {
        eraseDeleted(revision);
        wanted.removeIf(
            earlier ->
                !earlier.release().isOneOfSeveral()
                    && !revision.release().isOneOfSeveral()
                    && liesWithin(earlier.summary(), revision.summary()));
      } else if (isPreview == (revision.kind() == Revision.Kind.OPEN)
          && (!revision.release().isOneOfSeveral() || startsTurn(revision))) {
        wanted.add(revision);
      }
    }
    List<TurnRows.Row> stored = rows.of(key);
    boolean hasClosed = stored.stream().anyMatch(row -> !row.turn().open());
    if (!hasClosed && wanted.stream().noneMatch(TurnWriter::startsTurn)) {
      // A preview may have matched a route that its turn does not.
      describer
          .eraser()
          .erase(isPreview ? List.of() : stored.stream().map(TurnRows.Row::ref).toList());
      return 0;
    }
    for (List<Revision> rest = isPreview && hasClosed ? List.of() : wanted; !rest.isEmpty(); ) {
      var merge = new TraceMerge(database, stored, rest);
      if (!merge.changesNothing) {
        write(
            key,
            merge,
            rest,
            stored.isEmpty() ? 0 : stored.get(stored.size() - 1).turn().part() + 1);
      }
      rest = merge.rest;
      stored = rest.isEmpty() ? stored : rows.of(key);
    }
    return eraseCovered(key, wanted) ? 0 : ExportRecord.countNew(wanted);
  }

  /**
   * Erases the trace's turns that an erasure covers, and returns whether there were any. This
   * follows the write, because a route's privacy may leave the metadata in the facts alone.
   */
  private boolean eraseCovered(TurnKey key, List<Revision> revisions) throws SQLException {
    long sinceMillis =
        revisions.stream().mapToLong(Revision::sinceMillis).min().orElse(Long.MAX_VALUE);
    var covered = new ArrayList<Long>();
    for (TurnRows.Row row :
        erasures.concern(key.project()) ? rows.of(key) : List.<TurnRows.Row>of()) {
      if (erasures.coverPair(key.project(), row.summary(), sinceMillis)) {
        covered.add(row.ref());
        ErasureLog.add(database, tombstones, row, nowMillis);
      }
    }
    if (!covered.isEmpty()) {
      hasErased = true;

      describer.eraser().erase(covered);
    }
    return !covered.isEmpty();
  }

  private static boolean startsTurn(Revision revision) {
    return !revision.destinations().isEmpty() && revision.summary().isAgentWork();
  }

  /**
   * Erases what was stored of a turn before it turned out to be of a deleted session, and keeps it
   * away.
   */
  private void eraseDeleted(Revision revision) throws SQLException {
    TurnKey key = revision.key();
    Summary turn = revision.summary();
    if (tombstones.cover(key)) {
      return;
    }
    tombstones.add(key, turn.sessionId(), nowMillis);
    List<TurnRows.Row> stored = rows.of(key);
    List<Long> earlier =
        stored.stream()
            .filter(row -> !revision.release().isOneOfSeveral() && liesWithin(row.summary(), turn))
            .map(TurnRows.Row::ref)
            .toList();
    hasErased |= !earlier.isEmpty();
    describer.eraser().erase(earlier);
    for (long spanId :
        earlier.size() == stored.size() ? EventRows.spanIds(key, database) : List.<Long>of()) {
      EventRows.erase(key, spanId, database);
    }
  }

  private static boolean liesWithin(Summary part, Summary whole) {
    return part.startNanos() >= whole.startNanos() && part.endNanos() <= whole.endNanos();
  }

  private void write(TurnKey key, TraceMerge merge, List<Revision> revisions, int freePart)
      throws SQLException {
    var bodies = new ChunkReader(database, null);
    StoredSpans trace = merge.spans(bodies);
    var placement = new Placement(merge, trace.turn());
    Set<Long> obsolete =
        placement.emptied.values().stream()
            .flatMap(List::stream)
            .map(Chunk::ref)
            .collect(Collectors.toSet());
    ChunkWriter.detach(
        database, placement.emptied.keySet().stream().map(TurnRows.Row::ref).toList());
    describer.eraser().eraseRows(placement.dropped);
    for (Placement.Target target : placement.targets) {
      StoredSpans spans =
          placement.turns.areSeveral()
              ? new StoredSpans(
                  database,
                  key,
                  Stream.concat(target.kept.stream(), target.added.stream()).toList(),
                  bodies)
              : trace;
      TurnRows.Row row = target.row;
      StoredVerdict verdict = row == null ? StoredVerdict.NONE : row.verdict();
      for (Revision revision : revisions) {
        if (!placement.turns.areSeveral()
            || revision.summary().sessionId().equals(target.turn.summary().sessionId())) {
          verdict = verdict.after(revision);
        }
      }
      long ref =
          describer.describe(
              key,
              row,
              row == null ? freePart++ : row.turn().part(),
              merge.isOpen,
              spans,
              merge.stored.getOrDefault(row, List.of()),
              Set.of(),
              verdict);
      // The span that names the session may be in a later batch, but every revision knows it.
      String sessionId =
          placement.turns.areSeveral() ? target.turn.summary().sessionId() : merge.sessionId;
      var writer = new ChunkWriter(database, ref, key.project(), sessionId, nowMillis, obsolete);
      for (Chunk chunk : target.added) {
        writer.add(
            chunk.facts(),
            placement.turns.areSeveral() || chunk.body() == null
                ? ownSpans(chunk, bodies)
                : chunk.body());
      }
    }
    for (long chunk : obsolete) {
      database.update("DELETE FROM chunks WHERE ref = ?", chunk);
    }
  }

  private static Compressed ownSpans(Chunk chunk, ChunkReader bodies) throws SQLException {
    Set<Long> ids = Chunk.spanIds(List.of(chunk));
    return Compressed.lazily(
        Requests.encode(
            Requests.items(bodies.read(chunk)).stream()
                .filter(span -> ids.contains(SpanId.of(span)))
                .toList()));
  }

  /** Describes the stored turns of these spans again, after their messages have come as logs. */
  void reread(TurnKey key, Set<Long> spanIds) throws SQLException {
    for (TurnRows.Row row : rows.of(key)) {
      List<Chunk> chunks = Chunk.ofTurn(database, row.ref());
      var spans = new StoredSpans(database, key, chunks);
      Set<Step> logged = LogOwners.of(spans.turn(), spanIds).keySet();
      if (!logged.isEmpty()) {
        describer.describe(
            key, row, row.turn().part(), row.turn().open(), spans, chunks, logged, row.verdict());
      }
    }
  }

  /**
   * Call it last in the transaction. It returns the turns that may share a model call with another.
   */
  Set<Long> finish() throws SQLException {
    describer.eraser().eraseRepeats(describer.withResponses);
    describer.finish(hasErased);
    return describer.withResponses;
  }
}
