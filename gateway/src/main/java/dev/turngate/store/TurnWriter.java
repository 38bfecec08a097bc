package dev.turngate.store;

import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Step;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Merges revisions into what the store has of their turns. It serves one transaction. */
final class TurnWriter {
  /** A chunk that is yet to be stored, with its facts encoded. */
  private record Fresh(StoredSpans.Chunk chunk, Compressed facts) {}

  private final Database database;
  private final Tombstones tombstones;
  private final long nowMillis;
  private final TurnRows rows;
  private final SearchIndex index;
  private final Rollups rollups;
  private final List<Watches.Notification> changes = new ArrayList<>();

  TurnWriter(Database database, Tombstones tombstones, long nowMillis) {
    this.database = database;
    this.tombstones = tombstones;
    this.nowMillis = nowMillis;
    rows = new TurnRows(database);
    index = new SearchIndex(database);
    rollups = new Rollups(database);
  }

  /**
   * Takes revisions of one turn. Returns false if it is not kept: it is no agent's, no route leads
   * here, or it was deleted.
   */
  boolean write(List<Revision> revisions) throws SQLException {
    Revision latest = revisions.get(revisions.size() - 1);
    TurnRows.Row row = rows.find(latest.key());
    boolean routed =
        revisions.stream()
                .anyMatch(
                    each -> !each.destinations().isEmpty() && each.kind() != Revision.Kind.OPEN)
            || latest.kind() == Revision.Kind.OPEN;
    if (!routed && row != null && row.turn().open()) {
      new Eraser(database, index, rollups)
          .erase(List.of(row.turn().ref())); // Its preview matched a route, and it does not.
      return false;
    }
    if (row == null
        && !(routed && revisions.stream().anyMatch(each -> each.summary().isAgentWork()))) {
      return false;
    }
    if (tombstones.cover(latest)) {
      new Eraser(database, index, rollups).eraseForGood(latest.key(), tombstones, nowMillis);
      return false;
    }
    List<Revision> lasting =
        revisions.stream().filter(each -> each.kind() != Revision.Kind.OPEN).toList();
    if (!lasting.isEmpty()) {
      merge(lasting, row, row == null ? 0 : row.turn().part());
    } else if (row == null || row.turn().open()) {
      merge(revisions, row, 0);
    }
    return true;
  }

  /** The store may know spans that the assembler has forgotten, so it summarises for itself. */
  private void merge(List<Revision> revisions, TurnRows.@Nullable Row row, int part)
      throws SQLException {
    TurnKey key = revisions.get(0).key();
    boolean open = revisions.get(0).kind() == Revision.Kind.OPEN;
    List<StoredSpans.Chunk> stored =
        row == null ? List.of() : StoredSpans.chunks(database, row.turn().ref());
    boolean closes = row != null && row.turn().open() && !open;
    var chunks = new ArrayList<>(closes ? List.of() : stored);
    var versions = new Versions();
    chunks.forEach(chunk -> chunk.facts().forEach(versions::offer));
    Set<Long> elsewhere = part == 0 ? Set.of() : inEarlierParts(revisions, part);
    StoredSpans known = chunks.isEmpty() ? null : new StoredSpans(database, key, stored);
    var fresh = new ArrayList<Fresh>();
    int taken = 0;
    while (taken < revisions.size() && versions.size() < Versions.MAX_SPANS) {
      Revision revision = revisions.get(taken++);
      List<Facts> winners = FactsCodec.decode(revision.facts());
      Set<Long> repeats = known == null ? Set.of() : repeats(revision, winners, known);
      boolean fewer =
          winners.removeIf(
              facts ->
                  elsewhere.contains(facts.spanId())
                      || repeats.contains(facts.spanId())
                      || !versions.offer(facts));
      if (!winners.isEmpty()) {
        chunks.add(new StoredSpans.Chunk(0, winners, revision.body()));
        fresh.add(
            new Fresh(
                chunks.get(chunks.size() - 1),
                fewer ? FactsCodec.encode(winners) : revision.facts()));
      }
    }
    // Facts of a trace alone, whose spans went by before there was a store, make no turn.
    if (!fresh.isEmpty() && (versions.size() > 1 || !versions.has(0))) {
      long ref = describe(key, row, part, open, new StoredSpans(database, key, chunks), stored);
      if (closes) {
        database.update("DELETE FROM chunks WHERE turn = ?", ref);
      }
      for (Fresh each : fresh) {
        database.update(
            "INSERT INTO chunks (turn, stored_millis, facts, body) VALUES (?, ?, ?, ?)",
            ref,
            nowMillis,
            Compressed.of(each.facts().plain()).frame().copy(),
            Objects.requireNonNull(each.chunk().body()).frame().copy());
      }
    }
    if (taken < revisions.size() && !open) {
      merge(revisions.subList(taken, revisions.size()), null, part + 1);
    }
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

  /** Describes a stored turn again, after its messages have come as logs. */
  void reread(TurnKey key) throws SQLException {
    TurnRows.Row row = rows.find(key);
    if (row != null) {
      List<StoredSpans.Chunk> chunks = StoredSpans.chunks(database, row.turn().ref());
      describe(
          key,
          row,
          row.turn().part(),
          row.turn().open(),
          new StoredSpans(database, key, chunks),
          chunks);
    }
  }

  /** Writes all that follows from a turn's spans, and returns its ref. */
  private long describe(
      TurnKey key,
      TurnRows.@Nullable Row before,
      int part,
      boolean open,
      StoredSpans spans,
      List<StoredSpans.Chunk> known)
      throws SQLException {
    Turn turn = spans.turn();
    QuestionAndAnswer text = QuestionAndAnswer.of(spans);
    Slice contribution = open ? Slice.EMPTY : Rollups.contribution(turn);
    long ref =
        rows.save(
            before,
            new TurnRows.Draft(key, part, open, turn.summary(), text.previews(), contribution));
    rollups.add(key.project(), before == null ? Slice.EMPTY : before.rollups(), -1);
    rollups.add(key.project(), contribution, 1);
    Set<Long> knownSubagents = new HashSet<>();
    if (before != null) {
      index.remove(ref);
      database.forEach(
          "DELETE FROM subagent_turns WHERE turn = ? RETURNING span_id",
          row -> knownSubagents.add(row.getLong(1)),
          ref);
    }
    index.add(ref, key, turn, open, text);
    Subagents.write(database, ref, turn.steps());

    String session = turn.summary().sessionId();
    StoredTurn was =
        before != null && before.turn().summary().sessionId().equals(session)
            ? before.turn()
            : null;
    Set<Long> added =
        turn.steps().stream()
            .filter(step -> step.type() != SpanType.OTHER)
            .map(Step::id)
            .collect(Collectors.toSet());
    if (was != null) {
      known.forEach(chunk -> chunk.facts().forEach(facts -> added.remove(facts.spanId())));
      // A subagent ends before its caller, and looks like a root until that has arrived.
      turn.steps().stream()
          .filter(step -> step.isSubagent() && !knownSubagents.contains(step.id()))
          .forEach(step -> added.add(step.id()));
    }
    boolean asked = !text.question().isEmpty() && (was == null || was.text().question().isEmpty());
    var change =
        new Change(
            key.traceId(),
            part,
            was == null,
            !open && (was == null || was.open()),
            was != null && !was.open() && !was.summary().equals(turn.summary()),
            asked,
            added);
    changes.add(new Watches.Notification(Watches.Session.of(key.project(), session), change));
    return ref;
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
            FactsCodec.decode(Columns.compressed(row.getBytes(1))).stream()
                .map(Facts::spanId)
                .filter(arriving::contains)
                .forEach(found::add),
        key.project(),
        key.traceId().bytes().copy(),
        part);
    return found;
  }

  /** Call it last in the transaction. */
  void finish() throws SQLException {
    index.flush(true);
    database.engine.publish(database, changes);
    rollups.flush();
  }
}
