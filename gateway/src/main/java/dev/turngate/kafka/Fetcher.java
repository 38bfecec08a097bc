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

/** One consumer on one partition, outside any group. It may be closed from another thread. */
final class Fetcher implements AutoCloseable {
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TopicPartition partition;

  /** Retention has removed what was asked for. */
  static final class Gone extends IOException {
    final long start;

    Gone(long start) {
      this.start = start;
    }
  }

  Fetcher(KafkaSettings settings, TopicPartition partition, Map<String, ?> defaults) {
    this.partition = partition;
    consumer = settings.consumer(defaults);
    consumer.assign(List.of(partition));
  }

  synchronized void seek(long offset) {
    consumer.seek(partition, offset);
  }

  synchronized List<ConsumerRecord<byte[], byte[]>> poll(Duration timeout) throws IOException {
    try {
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
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
