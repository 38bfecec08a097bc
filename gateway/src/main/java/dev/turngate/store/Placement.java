package dev.turngate.store;

import dev.turngate.dialect.Facts;
import dev.turngate.turn.TraceTurns;
import dev.turngate.turn.Turn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides which stored turn holds each span of a merged trace. A late span can divide a trace into
 * several turns or join them again, and the spans then move, so that deleting a session takes just
 * its own.
 */
final class Placement {
  /** What becomes of one of the trace's turns. */
  static final class Target {
    final Turn turn;

    /** The row that the turn takes over, if any. */
    TurnRows.@Nullable Row row;

    /** The row's chunks that stay as they are. */
    List<Chunk> kept = List.of();

    /** The chunks to store. Their bodies may hold other turns' spans too. */
    final List<Chunk> added = new ArrayList<>();

    private boolean isWanted;

    private Target(Turn turn) {
      this.turn = turn;
    }
  }

  final TraceTurns turns;

  /** The turns to write. */
  final List<Target> targets;

  /** The rows that no turn takes over. */
  final List<TurnRows.Row> dropped = new ArrayList<>();

  /** The rows whose chunks are deleted, once the spans have been stored again. */
  final Map<TurnRows.Row, List<Chunk>> emptied = new LinkedHashMap<>();

  private final Turn trace;
  private final List<Target> all;

  Placement(TraceMerge merge, Turn trace) {
    this.trace = trace;
    turns = new TraceTurns(trace);
    all = turns.all().stream().map(Target::new).toList();
    // A row stays in its session if it can, so that its id and its place in lists stay.
    var unmatched = new ArrayList<TurnRows.Row>();
    for (TurnRows.Row row : merge.stored.keySet()) {
      if (turns
          .inSession(row.summary().sessionId())
          .filter(index -> claim(index, row, merge))
          .isEmpty()) {
        unmatched.add(row);
      }
    }
    for (TurnRows.Row row : unmatched) {
      List<Chunk> chunks = Objects.requireNonNull(merge.stored.get(row));
      if (!claim(turns.indexOf(chunks.get(0).facts().get(0).spanId()), row, merge)) {
        dropped.add(row);
        empty(row, merge);
      }
    }
    merge.routed.forEach(chunk -> add(chunk, true));
    merge.unrouted.forEach(chunk -> add(chunk, !turns.areSeveral()));
    all.stream()
        .filter(target -> target.row != null && !isStored(target))
        .forEach(
            target -> {
              dropped.add(target.row);
              emptied.put(target.row, merge.stored.get(target.row));
            });
    targets = all.stream().filter(target -> isStored(target) && !target.added.isEmpty()).toList();
  }

  private boolean claim(int index, TurnRows.Row row, TraceMerge merge) {
    Target target = all.get(index);
    if (target.row != null) {
      return false;
    }
    target.row = row;
    List<Chunk> chunks = Objects.requireNonNull(merge.stored.get(row));
    if (!merge.replaces(row)
        && (!turns.areSeveral()
            || chunks.stream()
                .flatMap(chunk -> chunk.facts().stream())
                .allMatch(facts -> staysIn(index, facts)))) {
      target.kept = chunks;
      target.isWanted = true;
    } else {
      empty(row, merge);
    }
    return true;
  }

  private boolean staysIn(int index, Facts facts) {
    return turns.indexOf(facts.spanId()) == index
        && (!trace.versions().isWinner(facts) || all.get(index).turn.versions().isWinner(facts));
  }

  private void empty(TurnRows.Row row, TraceMerge merge) {
    List<Chunk> chunks = Objects.requireNonNull(merge.stored.get(row));
    emptied.put(row, chunks);
    if (!merge.replaces(row)) {
      chunks.forEach(chunk -> add(chunk, true));
    }
  }

  private void add(Chunk chunk, boolean isWanted) {
    Map<Integer, List<Facts>> byTurn =
        turns.areSeveral()
            ? turns.group(
                chunk.facts().stream()
                    .filter(trace.versions()::isWinner)
                    .map(facts -> turns.factsOf(facts.spanId()))
                    .toList(),
                Facts::spanId)
            : Map.of(0, chunk.facts());
    byTurn.forEach(
        (index, facts) -> {
          all.get(index).added.add(new Chunk(chunk.ref(), facts, chunk.body()));
          all.get(index).isWanted |= isWanted;
        });
  }

  /**
   * Spans that are known to lie outside every agent are a plain trace, which the store does not
   * keep.
   */
  private boolean isStored(Target target) {
    return target.isWanted
        && (!turns.areSeveral() || target.turn.summary().isAgentWork() || !target.turn.hasTop());
  }
}
