package dev.turngate.export;

import dev.turngate.turn.Revision;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** A destination for turns. */
public interface Exporter extends Closeable {
  /** Whether it can amend what it has. One that cannot gets each span once. */
  default boolean amends() {
    return false;
  }

  /** How many batches it may be given at once. */
  default int concurrency() {
    return 1;
  }

  /** The most bytes of encoded spans in a batch, unless one revision has more. */
  int batchBytes();

  /**
   * Returns once the batch is safe at the destination. Whatever can fail goes through {@link
   * Courier#persist}, and every span is reported to the courier.
   */
  void deliver(List<Revision> batch, Courier courier) throws Courier.Stopped;

  @Override
  default void close() throws IOException {}
}
