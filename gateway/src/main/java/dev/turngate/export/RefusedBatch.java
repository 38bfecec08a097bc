package dev.turngate.export;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * A batch that its destination refused, and the evidence against its items. The records stay in the
 * journal between tries. One thread at a time has it.
 *
 * <p>An item gets a strike when it is refused on its own while the destination is seen to take
 * others. It is at fault once it has more strikes than the destination's unreliability could
 * explain.
 */
final class RefusedBatch {
  /** A destination that does not blame the content gets this long to recover. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private static final double MAX_CHANCE_OF_ERROR = 1e-6;
  private static final int MAX_STRIKES = 40;

  private record Strikes(int count, long firstMillis, AnswerHistory.Snapshot latest) {}

  final Batch batch;
  private final AnswerHistory history;
  private final AnswerHistory.Snapshot firstRefusal;
  private final Map<PendingItem.Position, Strikes> strikes = new HashMap<>();
  private AnswerHistory.Snapshot tryStart;
  private boolean struck;
  private int tries;

  /** How many requests with its items were refused, other than for their size. */
  int refusals;

  boolean parkedAny;

  RefusedBatch(Batch batch, AnswerHistory history) {
    this.batch = batch;
    this.history = history;
    firstRefusal = history.now();
    tryStart = firstRefusal;
  }

  void beginTry() {
    tries++;
    struck = false;
    tryStart = history.now();
  }

  boolean isFirstTry() {
    return tries == 1;
  }

  /** Whether the destination has accepted any request since it first refused this batch. */
  boolean othersGetThrough() {
    return history.acceptedSince(firstRefusal) > 0;
  }

  /** Whether another try soon can deliver more, or add to the evidence. */
  boolean isPromising() {
    return struck || history.acceptedSince(tryStart) > 0;
  }

  /**
   * Notes that the item was refused on its own, and returns whether it is at fault.
   *
   * @param undelivered how many of the batch's items are left, this one included
   */
  boolean isAtFault(
      PendingItem item, ExportRefusedException.Kind kind, int undelivered, long nowMillis) {
    if (kind == ExportRefusedException.Kind.TOO_LARGE) {
      return true;
    }
    boolean invalid = kind == ExportRefusedException.Kind.INVALID;
    Strikes before = strikes.getOrDefault(item.position(), new Strikes(0, nowMillis, firstRefusal));
    long accepted = history.acceptedSince(firstRefusal);
    // Without further traffic, the rest of the batch is the only evidence that there will be.
    boolean leftOver = accepted >= (invalid ? 1 : undelivered) && !history.refusesNewBatches();
    if (history.acceptedSince(before.latest()) == 0 && !leftOver) {
      return false;
    }
    struck = true;
    strikes.put(
        item.position(), new Strikes(before.count() + 1, before.firstMillis(), history.now()));
    long blips = history.blipsSince(firstRefusal);
    return (invalid && blips == 0)
        || (before.count() + 1 >= strikesNeeded(accepted, blips)
            && nowMillis - before.firstMillis() >= PATIENCE.toMillis());
  }

  private static double strikesNeeded(long accepted, long blips) {
    double chanceOfBlip = (blips + 1.0) / (blips + accepted + 2.0);
    return Math.min(MAX_STRIKES, Math.log(MAX_CHANCE_OF_ERROR) / Math.log(chanceOfBlip));
  }
}
