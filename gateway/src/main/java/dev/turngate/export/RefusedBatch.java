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

  /**
   * The destination may have broken since it last accepted a request, so that request can justify
   * only so many parked items.
   */
  private static final int MAX_PARKED_PER_ACCEPTANCE = 16;

  private record Strikes(int count, long firstMillis, AnswerHistory.Snapshot latest) {}

  final Batch batch;
  private final AnswerHistory history;
  private final AnswerHistory.Snapshot firstRefusal;
  private final Map<PendingItem.Position, Strikes> strikes = new HashMap<>();
  private AnswerHistory.Snapshot tryStart;
  private boolean struck;
  private int tries;
  private AnswerHistory.Snapshot firstOfParkedRun;
  private int parkedInRun;

  /** How many requests with its items were refused, other than for their size. */
  int refusals;

  boolean parkedAny;

  RefusedBatch(Batch batch, AnswerHistory history) {
    this.batch = batch;
    this.history = history;
    firstRefusal = history.now();
    tryStart = firstRefusal;
    firstOfParkedRun = firstRefusal;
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
  boolean isWorthRetryingSoon() {
    return struck || history.acceptedSince(tryStart) > 0;
  }

  /**
   * Notes that the item was refused on its own after others got through, and returns whether it is
   * at fault.
   *
   * @param undelivered how many of the batch's items are left, this one included
   */
  boolean isAtFault(
      PendingItem item, ExportRefusedException.Kind kind, int undelivered, long nowMillis) {
    if (history.acceptedSince(firstOfParkedRun) > 0) {
      firstOfParkedRun = history.now();
      parkedInRun = 0;
    }
    Strikes before = strikes.getOrDefault(item.position(), new Strikes(0, nowMillis, firstRefusal));
    if (parkedInRun >= MAX_PARKED_PER_ACCEPTANCE
        || !destinationSeemsWell(kind, before, undelivered)) {
      return false;
    }
    struck = true;
    strikes.put(
        item.position(), new Strikes(before.count() + 1, before.firstMillis(), history.now()));
    long randomFailures = history.randomFailuresSince(firstRefusal);
    boolean atFault =
        (kind == ExportRefusedException.Kind.INVALID && randomFailures == 0)
            || (before.count() + 1
                    >= strikesNeeded(history.acceptedSince(firstRefusal), randomFailures)
                && nowMillis - before.firstMillis() >= PATIENCE.toMillis());
    parkedInRun += atFault ? 1 : 0;
    return atFault;
  }

  /**
   * A request that was accepted since the item's last strike shows that the destination works. A
   * quiet gateway has no such request to send, so it relies on those that were accepted since the
   * batch was first refused, unless the destination says that it is down.
   */
  private boolean destinationSeemsWell(
      ExportRefusedException.Kind kind, Strikes before, int undelivered) {
    if (history.refusesNewBatches()) {
      return false;
    }
    return switch (kind) {
      case TOO_LARGE, INVALID -> true;
      case FAILED ->
          history.acceptedSince(before.latest()) > 0
              || history.acceptedSince(firstRefusal) >= undelivered;
      case UNAVAILABLE -> history.acceptedSince(before.latest()) > 0;
    };
  }

  private static double strikesNeeded(long accepted, long randomFailures) {
    double chanceOfRandomFailure = (randomFailures + 1.0) / (randomFailures + accepted + 2.0);
    return Math.min(MAX_STRIKES, Math.log(MAX_CHANCE_OF_ERROR) / Math.log(chanceOfRandomFailure));
  }
}
