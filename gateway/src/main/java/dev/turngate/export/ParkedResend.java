package dev.turngate.export;

import dev.turngate.otlp.Signal;
import dev.turngate.turn.SignalRecord;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One try at each of an exporter's parked items, at an operator's request. */
final class ParkedResend implements Exporter.Checkpoint {
  /** After this many answers in a row that suggest an outage, the rest stay parked untried. */
  private static final int MAX_OUTAGE_ANSWERS = 3;

  private final Map<Signal, Delivery.Shared> signals;
  private int outageAnswers;
  private String lastOutageAnswer = "";
  private long delivered;

  ParkedResend(Map<Signal, Delivery.Shared> signals) {
    this.signals = signals;
  }

  /** Returns how many items were delivered, or throws if the destination seems to be down. */
  long run(ParkedItems parked) throws IOException {
    parked.rewrite(this::resend);
    if (outageAnswers > 0) {
      throw new IOException(parked.count() + " stay parked: " + lastOutageAnswer);
    }
    return delivered;
  }

  /** Returns the entry to keep, or null if the item was delivered or is erased. */
  private ParkedItems.@Nullable Entry resend(ParkedItems.Entry entry) {
    Delivery.Shared shared = signals.get(entry.signal());
    if (shared == null || outageAnswers >= MAX_OUTAGE_ANSWERS) {
      return entry;
    }
    shared.requests().acquireUninterruptibly();
    try {
      return resend(entry, shared);
    } finally {
      shared.requests().release();
    }
  }

  private ParkedItems.@Nullable Entry resend(ParkedItems.Entry entry, Delivery.Shared shared) {
    if (shared.erasures().get().coverParked(entry.signal(), entry.item())) {
      return null;
    }
    SignalRecord record = SignalRecord.of(entry.signal(), List.of(entry.item()));
    try {
      shared
          .meters()
          .delivered(
              record.count(), shared.exporter().sender(entry.signal(), this).send(List.of(record)));
      shared.meters().resent.increment(record.count());
      outageAnswers = 0;
      delivered++;
      return null;
    } catch (Exception e) {
      String cause = String.valueOf(e.getMessage());
      if (e instanceof ExportRefusedException refusal
          && refusal.kind != ExportRefusedException.Kind.UNAVAILABLE) {
        outageAnswers = 0;
        return new ParkedItems.Entry(entry.signal(), entry.item(), cause);
      }
      outageAnswers++;
      lastOutageAnswer = cause;
      return entry;
    }
  }

  /** Parked items have no place in the journal, so there is no checkpoint to keep. */
  @Override
  public String get() {
    return "";
  }

  @Override
  public void set(String text) {}

  @Override
  public void save(String text) {}

  @Override
  public void sync() {}
}
