package dev.turngate.export;

import dev.turngate.otlp.Signal;
import dev.turngate.turn.ExportRecord;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * A destination for turns, opened from its {@link ExporterSettings}. The gateway batches, retries
 * and counts for it.
 */
public interface Exporter extends Closeable {
  /** Sends one signal's batches from one partition of the turn journal. */
  interface Sender {
    /**
     * Makes one try, and returns once the batch is safe at the destination. After an exception the
     * gateway tries the same batch again later.
     *
     * @throws ExportRefusedException if the destination kept none of the batch, and something in it
     *     may be the cause. The gateway then sends smaller parts of it, and lets later batches
     *     overtake it.
     */
    Receipt send(List<ExportRecord> batch) throws Exception;
  }

  /** A line of text that is saved together with the sender's place in the journal. */
  interface Checkpoint {
    /** Returns the empty string if nothing was ever saved. */
    String get();

    /** The text is saved when the batch that is being sent is recorded as delivered. */
    void set(String text);

    /** Saves the text at once, if that is possible. */
    void save(String text);

    /** Returns once the text is sure to be found after a crash. */
    void sync() throws IOException;
  }

  /**
   * Says which of a delivered batch's items the destination did not keep.
   *
   * @param skipped how many it has no use for
   * @param rejected how many it dropped as faulty, for the reason in {@code message}
   */
  record Receipt(long skipped, long rejected, String message) {
    public static final Receipt ALL_KEPT = new Receipt(0, 0, "");
  }

  /** How many batches a sender may be given at once. */
  default int concurrency() {
    return 1;
  }

  /** How many batches of one signal all its senders together may be given at once. */
  default int maxRequests() {
    return Integer.MAX_VALUE;
  }

  /** The most bytes of encoded items in a batch, unless one record has more. */
  int batchBytes();

  /** How long a batch that is not full waits for more records. */
  default Duration linger() {
    return Duration.ofMillis(100);
  }

  Sender sender(Signal signal, Checkpoint checkpoint);

  /** The gateway calls this after the last batch. */
  @Override
  default void close() throws IOException {}
}
