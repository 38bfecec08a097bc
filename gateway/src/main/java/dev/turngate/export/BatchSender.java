package dev.turngate.export;

import com.google.common.math.IntMath;
import dev.turngate.otlp.Signal;
import dev.turngate.privacy.Erasures;
import dev.turngate.turn.ExportRecord;
import java.math.RoundingMode;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends batches to one destination. It halves a refused batch until the parts pass, and parks the
 * items at fault. Any thread may use it.
 */
final class BatchSender {
  /**
   * How many requests in a row a try may have refused while the destination is known to take
   * others.
   */
  private static final int MAX_REFUSALS_IN_A_ROW = 128;

  private final Signal signal;
  private final Exporter.Sender sender;
  private final Progress progress;
  private final Retrier retrier;
  private final DeliveryStatus status;
  private final Delivery.Shared shared;
  private final BooleanSupplier mayGoOn;
  private final BooleanSupplier nothingFails;

  /**
   * @param mayGoOn turns false when the delivery has to stop
   * @param nothingFails whether no other batch is waiting for a retry
   */
  BatchSender(
      Delivery.Shared shared,
      Progress progress,
      Retrier retrier,
      DeliveryStatus status,
      BooleanSupplier mayGoOn,
      BooleanSupplier nothingFails) {
    this.nothingFails = nothingFails;
    this.shared = shared;
    this.progress = progress;
    this.retrier = retrier;
    this.status = status;
    this.mayGoOn = mayGoOn;
    signal = shared.signal();
    sender = shared.exporter().sender(signal, progress);
  }

  /**
   * Sends the records in one request. Returns null if the destination accepted it.
   *
   * @param applied the erasures that the records were checked against
   */
  @Nullable ExportRefusedException send(List<ExportRecord> records, Erasures applied)
      throws Retrier.Stopped {
    return retrier.<@Nullable ExportRefusedException>retryWith(
        records,
        () -> {
          awaitRoom();
          try {
            checkCurrent(applied);
            return sendOnce(records);
          } finally {
            shared.requests().release();
          }
        });
  }

  /** Waits while other partitions have as many requests under way as the destination may get. */
  private void awaitRoom() throws InterruptedException, Retrier.Stopped {
    while (!shared.requests().tryAcquire(Delivery.POLL.toMillis(), TimeUnit.MILLISECONDS)) {
      if (!mayGoOn.getAsBoolean()) {
        throw new Retrier.Stopped();
      }
    }
  }

  private @Nullable ExportRefusedException sendOnce(List<ExportRecord> records) throws Exception {
    long request = shared.history().startRequest();
    try {
      Exporter.Receipt receipt = sender.send(records);
      shared.history().accepted(request);
      shared.lastAcceptedMillis().accumulateAndGet(shared.clock().millis(), Math::max);
      shared.meters().delivered(ExportRecord.countNew(records), receipt);
      if (receipt.rejected() > 0) {
        status.rejected(receipt.rejected(), receipt.message());
      } else if (nothingFails.getAsBoolean()) {
        status.recovered();
      }
      return null;
    } catch (ExportRefusedException e) {
      return e;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void checkCurrent(Erasures applied) {
    if (shared.erasures().get() != applied) {
      throw new Retrier.Outdated();
    }
  }

  /**
   * Makes one try at the items, and returns whether each is now delivered or parked.
   *
   * @param refusal the answer to a request of just these items, if one was sent a moment ago
   */
  boolean sendInParts(
      RefusedBatch batch,
      List<PendingItem> items,
      @Nullable ExportRefusedException refusal,
      Erasures applied)
      throws Retrier.Stopped {
    var bisection = new Bisection(batch, items.size(), applied);
    try {
      if (!items.isEmpty()) {
        bisection.send(items, refusal);
      }
    } finally {
      progress.save();
    }
    if (bisection.lastParked != null) {
      status.parked(shared.parked().file(), bisection.lastParked);
    }
    if (bisection.undelivered > 0 && bisection.lastRefusal != null) {
      if (batch.isWorthRetryingSoon() || batch.refusals < 2) {
        status.failed(bisection.lastRefusal);
      } else {
        status.refusesAll(bisection.lastRefusal);
      }
    }
    return bisection.undelivered == 0;
  }

  /**
   * One try at a refused batch. It ends early after a run of refusals, so that an outage costs few
   * requests.
   */
  private final class Bisection {
    private final RefusedBatch batch;
    private final Erasures applied;
    private int undelivered;
    private int refusalsLeft;
    private @Nullable String lastRefusal;
    private @Nullable String lastParked;

    Bisection(RefusedBatch batch, int items, Erasures applied) {
      this.applied = applied;
      this.batch = batch;
      undelivered = items;
      // Without evidence, the try goes down to one single item and then tries its neighbour.
      refusalsLeft =
          batch.isWorthRetryingSoon()
              ? MAX_REFUSALS_IN_A_ROW
              : IntMath.log2(Math.max(1, items), RoundingMode.CEILING) + 2;
      batch.beginTry();
    }

    void send(List<PendingItem> items, @Nullable ExportRefusedException known)
        throws Retrier.Stopped {
      if (known == null && (refusalsLeft <= 0 || !mayGoOn.getAsBoolean())) {
        return;
      }
      // A refusal that was sent just before the destination recovered may arrive after the first
      // acceptance, so only an acceptance that came before the request speaks against its item.
      boolean othersGotThrough = known == null && batch.othersGetThrough();
      ExportRefusedException refusal =
          known != null
              ? known
              : BatchSender.this.send(
                  retrier.retryUntilDone(() -> PendingItem.records(items)), applied);
      if (refusal == null) {
        settle(items);
        return;
      }
      lastRefusal = refusal.getMessage();
      if (refusal.kind != ExportRefusedException.Kind.TOO_LARGE) {
        batch.refusals++;
        refusalsLeft--;
      }
      if (items.size() == 1) {
        if (refusal.kind == ExportRefusedException.Kind.TOO_LARGE
            || (othersGotThrough
                && batch.isAtFault(
                    items.get(0), refusal.kind, undelivered, shared.clock().millis()))) {
          park(items.get(0), String.valueOf(refusal.getMessage()));
        }
      } else if (isWorthSplitting(refusal.kind)) {
        sendHalves(items);
      }
    }

    private boolean isWorthSplitting(ExportRefusedException.Kind kind) {
      return switch (kind) {
        case TOO_LARGE, INVALID -> true;
        case FAILED -> !batch.isFirstTry();
        case UNAVAILABLE -> !batch.isFirstTry() && batch.othersGetThrough();
      };
    }

    /**
     * Later tries choose the order at random, so that faulty items at the start cannot hide the
     * good ones for ever.
     */
    private void sendHalves(List<PendingItem> items) throws Retrier.Stopped {
      List<PendingItem> first = items.subList(0, items.size() / 2);
      List<PendingItem> second = items.subList(first.size(), items.size());
      boolean inOrder = batch.isFirstTry() || ThreadLocalRandom.current().nextBoolean();
      send(inOrder ? first : second, null);
      send(inOrder ? second : first, null);
    }

    private void park(PendingItem item, String cause) throws Retrier.Stopped {
      retrier.retryUntilDone(
          () -> {
            checkCurrent(applied);
            shared
                .parked()
                .add(new ParkedItems.Entry(signal, item.item(), cause), ParkedItems.MAX_BYTES);
            return true;
          });
      batch.parkedAny = true;
      shared.meters().parked.increment(signal.count(List.of(item.item())));
      lastParked = cause;
      settle(List.of(item));
    }

    private void settle(List<PendingItem> items) {
      for (PendingItem item : items) {
        progress.settle(item.position().offset(), item.position().from(), item.position().to());
      }
      undelivered -= items.size();
      refusalsLeft = MAX_REFUSALS_IN_A_ROW;
    }
  }
}
