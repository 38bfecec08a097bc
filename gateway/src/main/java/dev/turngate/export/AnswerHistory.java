package dev.turngate.export;

/**
 * What a destination has answered to one signal's requests. A refusal is blamed on an item only on
 * the evidence that other requests get through. Any thread may use it.
 */
final class AnswerHistory {
  /** A long outage must not make the destination look unreliable for ever after. */
  private static final int MAX_RANDOM_FAILURES_PER_BATCH = 10;

  /** The counts at one moment, to ask what has happened since. */
  record Snapshot(long started, long accepted, long randomFailures) {}

  private long started;
  private long latestAccepted;
  private long accepted;

  /** The refusals of items that were accepted later, which were therefore not the items' fault. */
  private long randomFailures;

  private int batchesRefusedInARow;
  private int retriesRefusedInARow;

  synchronized Snapshot now() {
    return new Snapshot(started, accepted, randomFailures);
  }

  /** Returns the number of a request that is about to be sent. */
  synchronized long startRequest() {
    return ++started;
  }

  synchronized void accepted(long request) {
    accepted++;
    latestAccepted = Math.max(latestAccepted, request);
    batchesRefusedInARow = 0;
    retriesRefusedInARow = 0;
  }

  /**
   * Notes that a batch failed its first try, and returns how many have since the last accepted
   * request.
   */
  synchronized int batchRefused() {
    return ++batchesRefusedInARow;
  }

  /**
   * Notes that a retry delivered nothing, and returns how many have failed so since the last
   * accepted request.
   */
  synchronized int retryRefused() {
    return ++retriesRefusedInARow;
  }

  /** Notes that all of a batch was accepted in the end, after so many refusals. */
  synchronized void batchAcceptedAfter(int refusals) {
    randomFailures += Math.min(refusals, MAX_RANDOM_FAILURES_PER_BATCH);
  }

  /**
   * A request that was already under way says nothing of the time after, so by itself it does not
   * count.
   */
  synchronized long acceptedSince(Snapshot then) {
    return latestAccepted > then.started() ? accepted - then.accepted() : 0;
  }

  synchronized long randomFailuresSince(Snapshot then) {
    return randomFailures - then.randomFailures();
  }

  /** Whether a new batch has been refused since the last accepted request, as in an outage. */
  synchronized boolean refusesNewBatches() {
    return batchesRefusedInARow > 0;
  }
}
