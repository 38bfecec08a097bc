package dev.turngate.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.otlp.Slice;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Writes records of any size. A large one goes as pieces, which readers pass over, and then as a
 * list of their offsets, which stands for it.
 */
final class Appender implements AutoCloseable {
  static final String HEADER = "turngate";
  static final String PIECE = "piece";
  static final String PIECES = "pieces";

  private static final int MAX_MESSAGE_BYTES = 1_000_000;
  private static final int FRAMING_BYTES = 1000;

  /** A record and where it goes. */
  record Message(TopicPartition to, Slice key, ByteBuffer record) {}

  private final KafkaProducer<byte[], ByteBuffer> producer;
  private final int pieceBytes;

  /**
   * An appender that never gives up also leaves no gap, because no later record can be kept before
   * an earlier one is.
   */
  Appender(KafkaSettings settings, Topics topics, boolean givesUp) {
    int requestBytes =
        Integer.parseInt(
            settings
                .properties()
                .getOrDefault("max.request.size", Integer.toString(MAX_MESSAGE_BYTES)));
    pieceBytes = Math.min(requestBytes, topics.maxBytes()) - FRAMING_BYTES;
    Map<String, Object> all =
        settings.client(
            Map.of(
                "batch.size",
                Math.min(pieceBytes, 256 << 10),
                "max.block.ms",
                3000,
                "request.timeout.ms",
                5000));
    all.put("acks", "all");
    all.put("enable.idempotence", true);
    all.put(
        "delivery.timeout.ms",
        givesUp
            ? Integer.parseInt(String.valueOf(all.get("request.timeout.ms"))) + 3000
            : Integer.MAX_VALUE);
    producer = new KafkaProducer<>(all, new ByteArraySerializer(), new ByteBufferSerializer());
  }

  /**
   * Blocks while the producer's buffer is full: for a few seconds, and on for as long as it {@code
   * persists}.
   */
  CompletableFuture<long[]> append(List<Message> messages, BooleanSupplier persists) {
    var pieces = new ArrayList<ProducerRecord<byte[], ByteBuffer>>();
    for (Message message : messages) {
      ByteBuffer record = message.record();
      for (int at = record.position();
          record.remaining() > pieceBytes && at < record.limit();
          at += pieceBytes) {
        pieces.add(
            wrap(message, record.slice(at, Math.min(pieceBytes, record.limit() - at)), PIECE));
      }
    }
    return pieces.isEmpty()
        ? send(records(messages, new long[0]), persists)
        : send(pieces, persists)
            .thenComposeAsync(offsets -> send(records(messages, offsets), persists));
  }

  private List<ProducerRecord<byte[], ByteBuffer>> records(
      List<Message> messages, long[] pieceOffsets) {
    var records = new ArrayList<ProducerRecord<byte[], ByteBuffer>>();
    int next = 0;
    for (Message message : messages) {
      int size = message.record().remaining();
      if (size <= pieceBytes) {
        records.add(wrap(message, message.record().slice(), null));
      } else {
        int count = (size - 1) / pieceBytes + 1;
        var list = ByteBuffer.allocate(count * Long.BYTES);
        list.asLongBuffer().put(pieceOffsets, next, count);
        next += count;
        records.add(wrap(message, list, PIECES));
      }
    }
    return records;
  }

  private static ProducerRecord<byte[], ByteBuffer> wrap(
      Message message, ByteBuffer value, @Nullable String kind) {
    var record =
        new ProducerRecord<>(
            message.to().topic(), message.to().partition(), message.key().copy(), value);
    if (kind != null) {
      record.headers().add(HEADER, kind.getBytes(UTF_8));
    }
    return record;
  }

  private CompletableFuture<long[]> send(
      List<ProducerRecord<byte[], ByteBuffer>> records, BooleanSupplier persists) {
    var done = new CompletableFuture<long[]>();
    long[] offsets = new long[records.size()];
    var left = new AtomicInteger(offsets.length);
    try {
      Thread caller = Thread.currentThread();
      var noRoom = new AtomicBoolean();
      for (int i = 0; i < offsets.length && !done.isDone(); i += noRoom.getAndSet(false) ? 0 : 1) {
        int at = i;
        Future<?> unused =
            producer.send(
                records.get(i),
                (place, failure) -> {
                  if (failure instanceof TimeoutException
                      && Thread.currentThread().equals(caller)
                      && persists.getAsBoolean()) {
                    noRoom.set(true);
                  } else if (failure != null) {
                    done.completeExceptionally(failure);
                  } else {
                    offsets[at] = place.offset();
                    if (left.decrementAndGet() == 0) {
                      done.complete(offsets);
                    }
                  }
                });
      }
    } catch (KafkaException | IllegalStateException e) {
      done.completeExceptionally(e);
    }
    return records.isEmpty() ? CompletableFuture.completedFuture(offsets) : done;
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(2));
  }
}
