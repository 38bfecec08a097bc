package dev.turngate.store;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.SpanId;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Step;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Merges revisions with the stored spans of their trace, up to the most spans that are held
 * together. The store may know spans that the assembler has forgotten, so it picks the winning
 * versions itself.
 */
final class TraceMerge {
  /** The stored turns that the revisions can change, each with its chunks. */
  final Map<TurnRows.Row, List<Chunk>> stored = new LinkedHashMap<>();

  /** The chunks with new spans or better versions that a route sent here. */
  final List<Chunk> routed = new ArrayList<>();

  /** The other new chunks, which may only amend a stored turn. */
  final List<Chunk> unrouted = new ArrayList<>();

  /** The revisions that did not fit, which continue the trace in a further turn. */
  final List<Revision> rest;

  /** The session that the latest revision names. */
  final String sessionId;

  final boolean isOpen;
  final boolean changesNothing;

  private final Database database;
  private final TurnKey key;
  private final List<Chunk> chunks = new ArrayList<>();

  /** {@code rows} are all the stored turns of the trace. */
  TraceMerge(Database database, List<TurnRows.Row> rows, List<Revision> revisions)
      throws SQLException {
    this.database = database;
    key = revisions.get(0).key();
    isOpen = revisions.get(0).kind() == Revision.Kind.OPEN;
    sessionId = revisions.get(revisions.size() - 1).summary().sessionId();
    int full = countFull(rows);
    for (TurnRows.Row row : rows.subList(full, rows.size())) {
      List<Chunk> own = Chunk.ofTurn(database, row.ref());
      stored.put(row, own);
      chunks.addAll(replaces(row) ? List.of() : own);
    }
    var versions = new Versions();
    chunks.forEach(chunk -> chunk.facts().forEach(versions::offer));
    Set<Long> elsewhere = inFullTurns(rows.subList(0, full), revisions);
    StoredSpans known =
        chunks.isEmpty() ? null : new StoredSpans(database, key, List.copyOf(chunks));
    int taken = 0;
    while (taken < revisions.size() && versions.size() < Versions.MAX_SPANS) {
      Revision revision = revisions.get(taken++);
      List<Facts> winners = FactsCodec.decode(revision.facts());
      Set<Long> repeats = known == null ? Set.of() : repeats(revision, winners, known);
      winners.removeIf(
          facts ->
              elsewhere.contains(facts.spanId())
                  || repeats.contains(facts.spanId())
                  || !versions.offer(facts));
      if (!winners.isEmpty()) {
        var chunk = new Chunk(0, winners, revision.body());
        chunks.add(chunk);
        (revision.destinations().isEmpty() ? unrouted : routed).add(chunk);
      }
    }
    rest = isOpen ? List.of() : revisions.subList(taken, revisions.size());
    // Facts of a trace alone, whose spans went by before there was a store, make no turn.
    changesNothing = !versions.hasSpans() || (routed.isEmpty() && unrouted.isEmpty());
  }

  /** Whether the row is a preview, whose spans are arriving again for good. */
  boolean replaces(TurnRows.Row row) {
    return row.turn().open() && !isOpen;
  }

  /** Returns the stored and the new spans together. */
  StoredSpans spans(ChunkReader bodies) {
    return new StoredSpans(database, key, chunks, bodies);
  }

  /**
   * Returns how many of the first turns are left as they are, because the later ones leave no room
   * for their facts.
   */
  private static int countFull(List<TurnRows.Row> rows) {
    long spans = 0;
    for (int i = rows.size() - 1; i >= 0; i--) {
      spans += rows.get(i).turn().open() ? 0 : rows.get(i).summary().figures().get(Figure.SPANS);
      // The facts of the trace itself take the place of a span.
      if (spans + 1 >= Versions.MAX_SPANS) {
        return i + 1;
      }
    }
    return 0;
  }

  private Set<Long> inFullTurns(List<TurnRows.Row> full, List<Revision> revisions)
      throws SQLException {
    if (full.isEmpty()) {
      return Set.of();
    }
    Set<Long> arriving = new HashSet<>();
    revisions.forEach(
        each -> FactsCodec.decode(each.facts()).forEach(facts -> arriving.add(facts.spanId())));
    Set<Long> found = new HashSet<>();
    for (TurnRows.Row row : full) {
      database.forEach(
          "SELECT facts FROM chunks WHERE turn = ?",
          chunk ->
              FactsCodec.decode(Columns.compressed(chunk.getBytes(1))).stream()
                  .map(Facts::spanId)
                  .filter(arriving::contains)
                  .forEach(found::add),
          row.ref());
    }
    return found;
  }

  /** Returns the spans that only look like better versions, as those of an imported export do. */
  private static Set<Long> repeats(Revision revision, List<Facts> arriving, StoredSpans known)
      throws SQLException {
    Set<Long> suspects = new HashSet<>();
    for (Facts facts : arriving) {
      Step stored = known.turn().step(facts.spanId());
      if (stored != null
          && facts.revision() == stored.facts.revision()
          && facts.digest() != stored.facts.digest()) {
        suspects.add(facts.spanId());
      }
    }
    Set<Long> repeats = new HashSet<>();
    for (Item span :
        suspects.isEmpty() ? List.<Item>of() : Requests.items(revision.body().plain())) {
      if (suspects.contains(SpanId.of(span)) && known.hasSame(span)) {
        repeats.add(SpanId.of(span));
      }
    }
    return repeats;
  }
}
