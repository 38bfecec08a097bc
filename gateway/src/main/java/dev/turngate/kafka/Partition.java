package dev.turngate.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Slice;
import io.micrometer.core.instrument.Counter;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One partition of a topic, for as long as this node has it. Offsets count messages. */
final class Partition implements Journal {
  static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Logger log = LoggerFactory.getLogger(Partition.class);
  private static final int MAX_NOTE_CHARS = 4000;
  private static final Map<String, ?> FOR_LOOKUPS =
      Map.of("fetch.max.wait.ms", 5, "max.partition.fetch.bytes", 256 << 10);

  final TopicPartition name;
  private final KafkaSettings settings;
  private final Appender appender;
  private final Counter lost;
  private final long start;
  private final AtomicLong end;

  private final Set<CompletableFuture<long[]>> appending = ConcurrentHashMap.newKeySet();
  private final Map<Long, ConsumerRecord<byte[], byte[]>> lookedUp = new HashMap<>();
  private @Nullable Fetcher lookups;
  private volatile double meanBytes = 4096;
  private volatile boolean leaving;

  /** What the group is to commit. */
  volatile OffsetAndMetadata place;

  /** What the group has last committed, since this node got the partition. */
  volatile @Nullable OffsetAndMetadata committed;

  Partition(
      TopicPartition name,
      KafkaSettings settings,
      Appender appender,
      Counter lost,
      long start,
      long end,
      OffsetAndMetadata place) {
    this.name = name;
    this.settings = settings;
    this.appender = appender;
    this.lost = lost;
    this.start = start;
    this.end = new AtomicLong(end);
    this.place = place;
  }

  @Override
  public CompletableFuture<long[]> append(List<ByteBuffer> records) {
    var done =
        appender
            .append(
                records.stream()
                    .map(record -> new Appender.Message(name, Slice.EMPTY, record))
                    .toList(),
                () -> !leaving)
            .thenApply(
                offsets -> {
                  for (int i = 0; i < offsets.length; i++) {
                    saw(offsets[i], records.get(i).remaining());
                  }
                  return offsets;
                });
    appending.removeIf(Future::isDone);
    appending.add(done);
    return leaving ? done.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS) : done;
  }

  /** From now on, nothing waits long for a broker. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void prepareToLeave() {
    leaving = true;
    appending.forEach(each -> each.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS));
  }

  void saw(long offset, int bytes) {
    reaches(offset + 1);
    double mean = meanBytes;
    meanBytes = mean + (bytes - mean) / 256;
  }

  void reaches(long offset) {
    end.accumulateAndGet(offset, Math::max);
  }

  @Override
  public Reader read(long fromOffset) {
    return new PartitionReader(this, new Fetcher(settings, name, Map.of()), fromOffset);
  }

  @Override
  public @Nullable Slice get(long offset) throws IOException {
    ConsumerRecord<byte[], byte[]> message = lookUp(offset);
    return message == null ? null : record(message);
  }

  /**
   * Returns the record that a message stands for, or null for a piece and for a record that has
   * lost one.
   */
  @Nullable Slice record(ConsumerRecord<byte[], byte[]> message) throws IOException {
    Header header = message.headers().lastHeader(Appender.HEADER);
    if (header == null) {
      return Slice.of(message.value());
    }
    String kind = new String(header.value(), UTF_8);
    if (kind.equals(Appender.PIECE)) {
      return null;
    } else if (!kind.equals(Appender.PIECES)) {
      throw new IOException(name + " has a record from a newer Turngate");
    }
    var pieces = new ArrayList<byte[]>();
    for (var offsets = ByteBuffer.wrap(message.value()); offsets.hasRemaining(); ) {
      ConsumerRecord<byte[], byte[]> piece = lookUp(offsets.getLong());
      if (piece == null) {
        return null;
      }
      pieces.add(piece.value());
    }
    return Slice.of(Bytes.concat(pieces.toArray(byte[][]::new)));
  }

  /** Keeps the messages after it too, since they are often wanted next. */
  private synchronized @Nullable ConsumerRecord<byte[], byte[]> lookUp(long offset)
      throws IOException {
    if (!lookedUp.containsKey(offset)) {
      lookups = lookups == null ? new Fetcher(settings, name, FOR_LOOKUPS) : lookups;
      lookups.seek(offset);
      lookedUp.clear();
      try {
        lookups.poll(PATIENCE).forEach(message -> lookedUp.put(message.offset(), message));
      } catch (Fetcher.Gone e) {
        reportLost(offset, offset + 1);
        return null;
      }
      if (lookedUp.isEmpty()) {
        throw new IOException("Kafka does not answer for " + name);
      }
    }
    return lookedUp.get(offset);
  }

  void reportLost(long from, long to) {
    lost.increment((double) Math.max(1, to - from));
    log.error(
        "DATA LOST: Kafka removed offsets {} to {} of {} before they were read. Raise the topic's retention",
        from,
        to - 1,
        name);
  }

  /**
   * The group has one place in each partition. A new group starts at the oldest record, so that it
   * misses none.
   */
  @Override
  public Cursor cursor(String consumer, long initialOffset) {
    return new Cursor() {
      private volatile boolean released;

      @Override
      public long offset() {
        return place.offset();
      }

      @Override
      public String note() {
        return place.metadata();
      }

      /** A note that Kafka would refuse loses its last lines, which can only repeat something. */
      @Override
      public void commit(long offset, String note) {
        if (!released) {
          place =
              new OffsetAndMetadata(
                  offset,
                  note.length() > MAX_NOTE_CHARS
                      ? note.substring(0, note.lastIndexOf('\n', MAX_NOTE_CHARS) + 1).strip()
                      : note);
        }
      }

      @Override
      public void sync() throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (released || !place.equals(committed)) {
          if (released || leaving || System.nanoTime() - deadline > 0) {
            throw new IOException("Kafka has not taken the place in " + name);
          }
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
      }

      @Override
      public void release() {
        released = true;
      }
    };
  }

  @Override
  public long start() {
    return start;
  }

  @Override
  public long end() {
    return end.get();
  }

  @Override
  public long bytesBetween(long from, long to) {
    return (long) Math.ceil((to - from) * meanBytes);
  }

  @Override
  public boolean isShared() {
    return true;
  }

  synchronized void close() {
    if (lookups != null) {
      lookups.close();
    }
  }
}
