package dev.turngate.journal;

import dev.turngate.otlp.Borrowed;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One partition: an ordered, durable list of records. Offsets only grow. Readers see a record only
 * once it is durable, and a record is kept until every cursor has passed it.
 */
public interface Journal {
  /**
   * A record and its place. {@code next} is the offset after it, and the bytes are valid until its
   * reader advances.
   */
  record Entry(long offset, long next, Borrowed<Slice> bytes) {}

  /** Reads a journal forward. One thread at a time may use it. */
  interface Reader extends AutoCloseable {
    /**
     * The record at the reader's position, or null at the journal's end. The reader stays there
     * until {@link #advance}, so a caller that fails on a record gets the same one again.
     */
    @Nullable Entry peek() throws IOException;

    /** Moves past the record that {@link #peek} returned. The reader may then reuse its bytes. */
    void advance();

    long position();

    /** Returns when there may be a next record, or when the time is up. */
    void await(Duration timeout) throws InterruptedException;

    @Override
    void close();
  }

  /** One consumer's progress, which outlives the process. */
  interface Cursor {
    /** Everything before this offset is done with. */
    long offset();

    /** What the consumer saved beside the offset. */
    String note();

    /** The cursor moves at once, and may become durable a little later. */
    void commit(long offset, String note) throws IOException;

    /** Returns once the latest commit is durable. It throws if the cursor has been released. */
    void sync() throws IOException;

    /**
     * The journal keeps nothing more for this consumer. If it comes back, it resumes as near as it
     * can.
     */
    void release();
  }

  /**
   * Completes with the records' offsets once they are durable, or fails and keeps at most the first
   * few.
   */
  CompletableFuture<long[]> append(List<ByteBuffer> records);

  Reader read(long fromOffset);

  /**
   * The record at an offset that some cursor still holds, to keep; null if the disk has damaged it.
   */
  @Nullable Slice get(long offset) throws IOException;

  /** The consumer's cursor. A consumer not seen before starts at {@code initialOffset}. */
  Cursor cursor(String consumer, long initialOffset) throws IOException;

  /** The offset of the oldest record that is kept. */
  long start();

  /** The offset after the last durable record. */
  long end();

  /** Where offsets count records, an estimate. */
  long bytesBetween(long from, long to);

  /** Whether other nodes append to it, also while this one is down. */
  boolean isShared();
}
