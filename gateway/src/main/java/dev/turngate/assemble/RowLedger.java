package dev.turngate.assemble;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Table;
import dev.turngate.dialect.Facts;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Tally;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The rows that each exporter of tables has been given for one trace. A table only grows, so a row
 * that is no longer right is taken back by its negative, and then given anew. Sums by any column
 * then stay right.
 */
final class RowLedger {
  /** What a step's row says of its turn. */
  private record Place(
      String sessionId,
      String turnId,
      String agentId,
      boolean hasTop,
      Map<String, String> metadata) {
    Place(Summary turn, boolean hasTop) {
      this(turn.sessionId(), turn.turnId(), hasTop ? turn.agentId() : "", hasTop, turn.metadata());
    }
  }

  /** The latest word on a row. {@code content} is null if that took the row back. */
  private record Given(long offset, Place place, @Nullable Object content) {
    boolean says(Place otherPlace, Object otherContent) {
      return place.equals(otherPlace) && otherContent.equals(content);
    }
  }

  /** For each exporter, the steps' rows by their span, and the turns' rows by their session. */
  private final Table<String, Long, Given> steps = HashBasedTable.create();

  private final Table<String, String, Given> turns = HashBasedTable.create();

  private boolean hasAdditions;

  /** Whether it shows that earlier rows of the trace have been forgotten. */
  boolean isPartial() {
    return hasAdditions || (turns.isEmpty() && !steps.isEmpty());
  }

  /** Revisions must be added newest first. */
  void addOlder(Revision revision, Tally tally, long offset) {
    var place = new Place(revision.summary(), tally.hasTop());
    List<Facts> rows = FactsCodec.decode(tally.steps());
    for (String exporter : revision.destinations().keySet()) {
      rows.forEach(
          row ->
              steps
                  .row(exporter)
                  .putIfAbsent(
                      row.spanId(), new Given(offset, place, tally.retracts() ? null : row)));
      hasAdditions |= tally.turnRow() == Tally.TurnRow.ADDITION;
      if (tally.turnRow() == Tally.TurnRow.WHOLE) {
        turns
            .row(exporter)
            .putIfAbsent(
                place.sessionId(),
                new Given(offset, place, tally.retracts() ? null : revision.summary()));
      }
    }
  }

  /**
   * One exporter's rows that a release takes back, and the ones that it has to give beside those of
   * new spans.
   */
  record Changes(
      SetMultimap<Long, Long> staleSteps,
      Set<Long> staleTurns,
      Set<Long> dueSteps,
      boolean isTurnDue) {}

  /**
   * Compares the ledger with a turn as it is now, and forgets the stale rows. They are named by the
   * offset of their revision. {@code sessions} are those of all the trace's turns.
   */
  Changes settle(String exporter, TurnUpdate update, boolean hasTop, Set<String> sessions) {
    Summary summary = update.turn.summary();
    var place = new Place(summary, hasTop);
    SetMultimap<Long, Long> staleSteps = LinkedHashMultimap.create();
    Set<Long> dueSteps = new HashSet<>();
    Set<Long> fresh =
        update.fresh.stream().map(span -> span.facts().spanId()).collect(Collectors.toSet());
    for (Step step : update.turn.steps()) {
      Given given = steps.get(exporter, step.id());
      if (!fresh.contains(step.id()) && (given == null || !given.says(place, Tally.rowOf(step)))) {
        dueSteps.add(step.id());
        if (given != null && given.content() != null) {
          staleSteps.put(given.offset(), step.id());
        }
      }
    }
    Given own = turns.get(exporter, summary.sessionId());
    boolean isTurnDue = own == null || !own.says(place, summary);
    Set<Long> staleTurns = new HashSet<>();
    for (var rows = turns.row(exporter).entrySet().iterator(); rows.hasNext(); ) {
      var row = rows.next();
      if (row.getValue().content() != null
          && (row.getKey().equals(summary.sessionId())
              ? isTurnDue
              : !sessions.contains(row.getKey()))) {
        staleTurns.add(row.getValue().offset());
        rows.remove();
      }
    }
    return new Changes(staleSteps, staleTurns, dueSteps, isTurnDue);
  }
}
