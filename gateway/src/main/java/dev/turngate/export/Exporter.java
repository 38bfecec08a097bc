package dev.turngate.export;

import dev.turngate.otlp.Signal;
import dev.turngate.turn.Parcel;
import java.util.List;
import java.util.Set;

/** A destination for turns. */
public interface Exporter {
  /** It is fed each of these from a cursor of its own, so a batch holds one signal. */
  Set<Signal> signals();

  /** Whether it can amend what it has. One that cannot gets each span once. */
  default boolean amends() {
    return false;
  }

  /** How many batches it may be given at once. */
  default int concurrency() {
    return 1;
  }

  /** The most bytes of encoded spans in a batch, unless one parcel has more. */
  int batchBytes();

  /**
   * Returns once the batch is safe at the destination. Whatever can fail goes through {@link
   * Courier#persist}, and everything in it is reported to the courier.
   */
  void deliver(List<Parcel> batch, Courier courier) throws Courier.Stopped;
}
