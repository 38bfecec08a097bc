package dev.turngate.assemble;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Picks the open turns to show to the store: once a second, those that have grown. A preview does a
 * turn's work again, so they share a small allowance. Under load most turns close without one.
 */
final class Previews {
  private static final long EVERY_MILLIS = 1000;
  private static final long SPANS_A_ROUND = 1000;
  private static final long BYTES_PER_SPAN = 4096;

  private final Set<OpenTurn> grown = new LinkedHashSet<>();
  private long roundMillis;

  /** A large turn overdraws it, and the next rounds pay that back. */
  private long allowance;

  Previews(long nowMillis) {
    roundMillis = nowMillis;
  }

  void grew(OpenTurn turn) {
    grown.add(turn);
  }

  void released(OpenTurn turn) {
    grown.remove(turn);
  }

  List<OpenTurn> due(long nowMillis) {
    long rounds = (nowMillis - roundMillis) / EVERY_MILLIS;
    if (rounds == 0) {
      return List.of();
    }
    roundMillis = nowMillis;
    allowance = Math.min(SPANS_A_ROUND, allowance + rounds * SPANS_A_ROUND);
    var due = new ArrayList<OpenTurn>();
    for (var turns = grown.iterator(); allowance > 0 && turns.hasNext(); turns.remove()) {
      OpenTurn turn = turns.next();
      allowance -= Math.max(1, Math.max(turn.spans, turn.bytes / BYTES_PER_SPAN));
      due.add(turn);
    }
    return due;
  }
}
