package dev.turngate.kafka;

import com.google.common.base.Throwables;
import dev.turngate.journal.Journals;
import dev.turngate.otlp.Slice;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The journals of a cluster. A node starts whether Kafka answers or not, and refuses spans until it
 * does.
 */
public final class KafkaJournals implements Journals {
  private static final Logger log = LoggerFactory.getLogger(KafkaJournals.class);
  private static final String UNREACHABLE = "the gateway cannot use Kafka";

  /** What there is once the topics are known. */
  private record Prepared(Topics topics, Appender hasty, Appender patient) {}

  final KafkaSettings settings;
  final Counter lost;
  private final Admin admin;
  private volatile @Nullable Prepared prepared;
  private volatile @Nullable String trouble = UNREACHABLE;
  private String logged = "";

  public KafkaJournals(KafkaSettings settings, MeterRegistry meters)
      throws IOException, InterruptedException {
    this.settings = settings;
    lost =
        Counter.builder("turngate.journal.lost.records")
            .description("Removed by Kafka before they were read")
            .register(meters);
    try {
      admin =
          Admin.create(
              settings.client(Map.of("request.timeout.ms", 3000, "default.api.timeout.ms", 5000)));
    } catch (KafkaException e) {
      throw new IOException(
          "cannot use " + settings + ": " + Throwables.getRootCause(e).getMessage(), e);
    }
    watch();
  }

  /** Finds out whether Kafka answers. One thread calls this, about once a second. */
  public void watch() throws InterruptedException {
    try {
      if (prepared == null) {
        Topics topics = Topics.prepare(admin, settings);
        prepared =
            new Prepared(
                topics,
                new Appender(settings, topics, true),
                new Appender(settings, topics, false));
      }
      admin.describeCluster().nodes().get();
      if (!logged.isEmpty()) {
        log.info("Kafka answers again");
      }
      trouble = null;
      logged = "";
    } catch (ExecutionException | IOException | KafkaException e) {
      trouble = UNREACHABLE;
      Throwable cause = Throwables.getRootCause(e);
      if (!logged.equals(cause.getClass().getName())) {
        log.error("Cannot use {}: {}", settings, cause.getMessage());
      }
      logged = cause.getClass().getName();
    }
  }

  boolean isPrepared() {
    return prepared != null;
  }

  Appender patient() {
    return Objects.requireNonNull(prepared).patient();
  }

  void deleteBefore(TopicPartition partition, long offset) {
    admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)));
  }

  @Override
  public CompletableFuture<?> accept(List<Keyed> records) {
    Prepared ready = prepared;
    if (ready == null) {
      return CompletableFuture.failedFuture(new IOException(UNREACHABLE));
    }
    String topic = settings.topic(Stage.INTAKE);
    return ready
        .hasty()
        .append(
            records.stream()
                .map(
                    each ->
                        new Appender.Message(
                            new TopicPartition(
                                topic,
                                Math.floorMod(each.key().crc32c(), ready.topics().partitions())),
                            each.key(),
                            each.record()))
                .toList(),
            () -> false);
  }

  @Override
  public boolean isLocal() {
    return false;
  }

  @Override
  public Closeable join(Stage stage, String consumer, Owner owner) throws IOException {
    try {
      return new Group(this, stage, consumer, owner);
    } catch (KafkaException e) {
      throw new IOException(
          "cannot use " + settings + ": " + Throwables.getRootCause(e).getMessage(), e);
    }
  }

  @Override
  public int partitions() {
    Prepared ready = prepared;
    return ready == null ? settings.partitions() : ready.topics().partitions();
  }

  /** Kafka gives each topic a random id, which it tells only to clients that may use the topic. */
  @Override
  public Slice secret() {
    return Slice.of(Objects.requireNonNull(prepared).topics().turnsId().toString());
  }

  @Override
  public long bytes(Stage stage) {
    return 0;
  }

  @Override
  public @Nullable String trouble() {
    return trouble;
  }

  @Override
  public void close() {
    Prepared ready = prepared;
    if (ready != null) {
      ready.hasty().close();
      ready.patient().close();
    }
    admin.close(Duration.ZERO);
  }
}
