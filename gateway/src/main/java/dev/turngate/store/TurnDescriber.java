package dev.turngate.store;

import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.turn.Step;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes all that follows from a turn's spans: its row, rollups, search terms, subagents and
 * notification. It serves one transaction.
 */
final class TurnDescriber {
  private final Database database;
  private final TurnRows rows;
  private final SearchIndex index;
  private final Rollups rollups;
  private final ScoreTargets scores;
  private final List<Watches.Notification> changes = new ArrayList<>();

  /** The turns described so far that may share a model call with another. */
  final Set<Long> withResponses = new HashSet<>();

  TurnDescriber(Database database, Tombstones tombstones) {
    scores = new ScoreTargets(database, tombstones);
    this.database = database;
    rows = new TurnRows(database);
    index = new SearchIndex(database);
    rollups = new Rollups(database);
  }

  /** Returns an eraser whose changes {@link #finish} writes too. */
  Eraser eraser() {
    return new Eraser(database, index, rollups);
  }

  /**
   * Returns the turn's ref.
   *
   * @param known the chunks that the row had before
   * @param logged the steps whose messages have just come as logs
   */
  long describe(
      TurnKey key,
      TurnRows.@Nullable Row before,
      int part,
      boolean open,
      StoredSpans spans,
      List<Chunk> known,
      Set<Step> logged,
      StoredVerdict verdict)
      throws SQLException {
    Turn turn = spans.turn();
    QuestionAndAnswer text = QuestionAndAnswer.of(spans);

    long ref =
        rows.save(
            before, new TurnRows.Draft(key, part, open, turn.summary(), text.previews(), verdict));
    Map<Long, String> arguments =
        open
            ? Map.of()
            : ToolArguments.read(
                spans, before == null ? null : index.find(ref), unchanged(known, logged));
    Set<Long> knownSubagents = new HashSet<>();
    if (before != null) {
      rollups.remove(before);
      index.remove(ref);
      Responses.remove(database, ref);
      database.forEach(
          "DELETE FROM subagent_turns WHERE turn = ? RETURNING span_id",
          row -> knownSubagents.add(row.getLong(1)),
          ref);
    }
    index.add(ref, key, turn, open, text, arguments);
    scores.offer(key, turn);
    if (!open) {
      rollups.add(key.project(), ref, turn);
    }
    Subagents.write(database, ref, turn.steps());
    if (!open && Responses.add(database, ref, key.project(), turn)) {
      withResponses.add(ref);
    }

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

  private static Predicate<Step> unchanged(List<Chunk> known, Set<Step> logged) {
    Set<Long> digests = new HashSet<>();
    known.forEach(chunk -> chunk.facts().forEach(facts -> digests.add(version(facts))));
    return step ->
        !logged.contains(step)
            && step.sameCall().stream().allMatch(each -> digests.contains(version(each.facts)));
  }

  private static long version(Facts span) {
    return 31 * span.spanId() + span.digest();
  }

  /**
   * Call it last in the transaction. {@code hasErased} is whether some turn has gone at a user's
   * request.
   */
  void finish(boolean hasErased) throws SQLException {
    if (hasErased) {
      index.flushErased();
    } else {
      index.flush(true);
    }
    scores.attach();
    database.engine.publish(database, changes);
    rollups.flush();
  }
}
