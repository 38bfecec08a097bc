package dev.turngate.kafka;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.turngate.journal.Journals;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's membership of one consumer group. Its consumer reads nothing: it hears which
 * partitions are the node's, and commits their cursors, which Kafka refuses once they are
 * another's.
 */
final class Group implements ConsumerRebalanceListener, Closeable {
  private static final Logger log = LoggerFactory.getLogger(Group.class);
  private static final Duration TICK = Duration.ofMillis(200);

  /** The work on one partition number, and the partitions of that number that it uses. */
  private record Share(Map<Journals.Stage, Partition> partitions, Closeable work) {}

  private final KafkaJournals journals;
  private final Journals.Stage stage;
  private final String name;
  private final Journals.Owner owner;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Share> shares = new HashMap<>();

  private final Thread thread;
  private volatile boolean closed;
  private String trouble = "";

  Group(KafkaJournals journals, Journals.Stage stage, String consumerName, Journals.Owner owner) {
    this.journals = journals;
    this.stage = stage;
    this.owner = owner;
    name = journals.settings.prefix() + "." + consumerName;
    consumer =
        journals.settings.consumer(
            Map.of(
                "group.id",
                name,
                "auto.offset.reset",
                "earliest",
                "session.timeout.ms",
                10_000,
                "heartbeat.interval.ms",
                500,
                "partition.assignment.strategy",
                CooperativeStickyAssignor.class.getName()));
    thread = new Thread(this::run, "group-" + consumerName);
    thread.setDaemon(true);
    thread.start();
  }

  private void run() {
    while (!closed) {
      try {
        if (journals.isPrepared()) {
          step();
          trouble = "";
          continue;
        }
      } catch (KafkaException | IOException e) {
        if (!trouble.equals(e.getClass().getName())
            && !(e instanceof RebalanceInProgressException)) {
          log.warn("Group {} is held up and will retry: {}", name, e.getMessage());
        }
        trouble = e.getClass().getName();
      }
      LockSupport.parkNanos(TICK.toNanos());
    }
    onPartitionsRevoked(List.copyOf(shares.keySet()));
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
  }

  private void step() throws IOException {
    if (consumer.subscription().isEmpty()) {
      consumer.subscribe(List.of(journals.settings.topic(stage)), this);
    }
    consumer.poll(TICK);
    for (TopicPartition assigned : List.copyOf(consumer.assignment())) {
      if (!shares.containsKey(assigned)) {
        take(assigned);
      }
    }
    try {
      commit();
    } finally {
      learnEnds();
    }
  }

  /** Readers take these for the ends of their journals. */
  private void learnEnds() {
    if (!shares.isEmpty()) {
      consumer
          .endOffsets(shares.keySet(), Partition.PATIENCE)
          .forEach(
              (partition, end) ->
                  Objects.requireNonNull(
                          Objects.requireNonNull(shares.get(partition)).partitions().get(stage))
                      .reaches(end));
    }
  }

  private void take(TopicPartition assigned) throws IOException {
    Map<Journals.Stage, Partition> partitions = new EnumMap<>(Journals.Stage.class);
    Closeable work =
        owner.take(
            wanted ->
                partitions.computeIfAbsent(wanted, first -> open(wanted, assigned.partition())));
    shares.put(assigned, new Share(partitions, work));
  }

  private Partition open(Journals.Stage of, int number) {
    var partition = new TopicPartition(journals.settings.topic(of), number);
    OffsetAndMetadata place =
        consumer.committed(Set.of(partition), Partition.PATIENCE).get(partition);
    long start =
        Objects.requireNonNull(
            consumer.beginningOffsets(Set.of(partition), Partition.PATIENCE).get(partition));
    long end =
        Objects.requireNonNull(
            consumer.endOffsets(Set.of(partition), Partition.PATIENCE).get(partition));
    if (place != null && place.offset() > end) {
      log.error(
          "DATA LOST: {} ends before the place of group {}, which starts it again",
          partition,
          name);
      journals.lost.increment();
    }
    // In a journal that the group only writes, its place marks nothing that is unread.
    boolean anew = place == null || place.offset() > end || (of != stage && place.offset() < start);
    return new Partition(
        partition,
        journals.settings,
        journals.patient(),
        journals.lost,
        start,
        end,
        anew ? new OffsetAndMetadata(start, "") : Objects.requireNonNull(place));
  }

  /**
   * The later journals' places are read first, so that none is ahead of the place that it rests on.
   */
  private void commit() {
    Map<TopicPartition, OffsetAndMetadata> moved = new HashMap<>();
    var partitions = new ArrayList<Partition>();
    shares
        .values()
        .forEach(
            share -> partitions.addAll(Lists.reverse(List.copyOf(share.partitions().values()))));
    for (Partition partition : partitions) {
      OffsetAndMetadata place = partition.place;
      if (!place.equals(partition.committed)) {
        moved.put(partition.name, place);
      }
    }
    if (!moved.isEmpty()) {
      consumer.commitSync(moved, Partition.PATIENCE);
      partitions.forEach(
          partition ->
              partition.committed = moved.getOrDefault(partition.name, partition.committed));
      if (stage == Journals.Stage.FOLLOW) {
        moved.forEach((partition, place) -> journals.deleteBefore(partition, place.offset()));
      }
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    consumer.pause(partitions);
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    stop(partitions);
    try {
      commit();
    } catch (KafkaException e) {
      log.warn(
          "Group {} could not save its progress, so some spans may be sent again: {}",
          name,
          e.getMessage());
    }
    forget(partitions);
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    stop(partitions);
    forget(partitions);
  }

  private void stop(Collection<TopicPartition> partitions) {
    List<Share> leaving = partitions.stream().map(shares::get).filter(Objects::nonNull).toList();
    leaving.forEach(share -> share.partitions().values().forEach(Partition::prepareToLeave));
    for (Share share : leaving) {
      try {
        share.work().close();
      } catch (IOException e) {
        log.warn("Group {} could not stop cleanly", name, e);
      }
      share.partitions().values().forEach(Partition::close);
    }
  }

  private void forget(Collection<TopicPartition> partitions) {
    shares.keySet().removeAll(Set.copyOf(partitions));
  }

  @Override
  public void close() {
    closed = true;
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
