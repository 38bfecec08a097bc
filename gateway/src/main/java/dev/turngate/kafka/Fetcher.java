package dev.turngate.kafka;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One consumer on one partition, outside any group. It may be closed from another thread. */
final class Fetcher implements AutoCloseable {
  private final KafkaSettings settings;
  private final Map<String, ?> defaults;
  private final TopicPartition partition;

  private @Nullable KafkaConsumer<byte[], byte[]> consumer;
  private long sought = -1;
  private boolean closed;

  /** Retention has removed what was asked for. */
  static final class Gone extends IOException {
    final long start;

    Gone(long start) {
      this.start = start;
    }
  }

  Fetcher(KafkaSettings settings, TopicPartition partition, Map<String, ?> defaults) {
    this.partition = partition;
    this.settings = settings;
    this.defaults = defaults;
  }

  synchronized void seek(long offset) {
    sought = offset;
  }

  synchronized List<ConsumerRecord<byte[], byte[]>> poll(Duration timeout) throws IOException {
    try {
      if (closed) {
        throw new IOException(partition + " has gone to another node");
      }
      if (consumer == null) {
        consumer = settings.consumer(defaults);
        consumer.assign(List.of(partition));
      }
      if (sought >= 0) {
        consumer.seek(partition, sought);
        sought = -1;
      }
      try {
        return consumer.poll(timeout).records(partition);
      } catch (OffsetOutOfRangeException e) {
        throw new Gone(
            Objects.requireNonNull(
                consumer.beginningOffsets(List.of(partition), Partition.PATIENCE).get(partition)));
      }
    } catch (KafkaException | IllegalStateException e) {
      throw new IOException("cannot read " + partition + ": " + e.getMessage(), e);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (consumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
