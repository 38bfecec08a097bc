package dev.turngate.kafka;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Borrowed;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads a partition forward. What retention has removed is reported, and what follows is read. */
final class PartitionReader implements Journal.Reader {
  private final Partition partition;
  private final Fetcher fetcher;
  private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();
  private long position;
  private Journal.@Nullable Entry current;
  private @Nullable IOException failure;

  PartitionReader(Partition partition, Fetcher fetcher, long position) {
    this.partition = partition;
    this.fetcher = fetcher;
    this.position = position;
    fetcher.seek(position);
  }

  /**
   * Returns null only at the known end, so that a slow broker is not taken for an empty partition.
   */
  @Override
  public Journal.@Nullable Entry peek() throws IOException {
    IOException earlier = failure;
    failure = null;
    if (earlier != null) {
      throw earlier;
    }
    while (current == null) {
      if (fetched.isEmpty() && position >= partition.end()) {
        return null;
      }
      if (fetched.isEmpty() && !fetch(Partition.PATIENCE)) {
        throw new IOException("Kafka does not answer for " + partition.name);
      }
      if (!fetched.isEmpty()) {
        long offset = fetched.getFirst().offset();
        Slice record = partition.record(fetched.getFirst());
        if (record == null) {
          advance();
        } else {
          current = new Journal.Entry(offset, offset + 1, new Borrowed<>(record));
        }
      }
    }
    return current;
  }

  @Override
  public void advance() {
    position = fetched.removeFirst().offset() + 1;
    current = null;
  }

  /** Refills the empty queue, and returns whether the reader got anywhere. */
  private boolean fetch(Duration timeout) throws IOException {
    try {
      fetched.addAll(fetcher.poll(timeout));
      fetched.forEach(message -> partition.saw(message.offset(), message.serializedValueSize()));
      return !fetched.isEmpty();
    } catch (Fetcher.Gone gone) {
      partition.reportLost(position, gone.start);
      position = gone.start;
      fetcher.seek(position);
      return true;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // The consumer may have moved past messages that never reached the queue.
      fetched.clear();
      fetcher.seek(position);
      throw e;
    }
  }

  @Override
  public void await(Duration timeout) {
    try {
      if (fetched.isEmpty() && !timeout.isNegative()) {
        fetch(timeout);
      }
    } catch (IOException e) {
      failure = e;
    }
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public void close() {
    fetcher.close();
  }
}
