package dev.turngate.kafka;

import dev.turngate.journal.Journals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * What the three topics allow.
 *
 * @param partitions of the intake and of the turns
 * @param maxBytes of one message in any of them
 */
record Topics(int partitions, int maxBytes, Uuid turnsId) {
  private static final int COPIES = 3;

  /** Makes those that are missing. */
  static Topics prepare(Admin admin, KafkaSettings settings)
      throws ExecutionException, InterruptedException, IOException {
    Set<String> existing = admin.listTopics().names().get();

    var names = new ArrayList<String>();
    for (Journals.Stage stage : Journals.Stage.values()) {
      String name = settings.topic(stage);
      names.add(name);
      if (!existing.contains(name)) {
        int copies = copies(admin);
        boolean follow = stage == Journals.Stage.FOLLOW;
        Map<String, String> config =
            new HashMap<>(
                Map.of(
                    "cleanup.policy",
                    "delete",
                    "min.insync.replicas",
                    Integer.toString(Math.max(1, copies - 1))));
        if (follow) {
          config.put("retention.ms", "-1");
        }
        create(
            admin,
            new NewTopic(name, follow ? 1 : settings.partitions(), (short) copies).configs(config));
      }
    }
    var described = describe(admin, names);
    List<Integer> sizes =
        names.stream()
            .map(name -> Objects.requireNonNull(described.get(name)).partitions().size())
            .toList();
    if (!sizes.equals(List.of(sizes.get(0), sizes.get(0), 1))) {
      throw new IOException(
          names
              + " have "
              + sizes
              + " partitions; the first two need equally many, and the last one");
    }
    var configs =
        admin
            .describeConfigs(
                names.stream()
                    .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
                    .toList())
            .all()
            .get()
            .values();
    if (configs.stream()
        .anyMatch(config -> config.get("cleanup.policy").value().contains("compact"))) {
      throw new IOException(names + " must not be compacted");
    }
    return new Topics(
        sizes.get(0),
        configs.stream()
            .mapToInt(config -> Integer.parseInt(config.get("max.message.bytes").value()))
            .min()
            .orElseThrow(),
        Objects.requireNonNull(described.get(settings.topic(Journals.Stage.TURNS))).topicId());
  }

  /** Brokers take a moment to hear of a new topic. */
  private static Map<String, TopicDescription> describe(Admin admin, List<String> names)
      throws ExecutionException, InterruptedException {
    for (int tries = 1; ; tries++) {
      try {
        return admin.describeTopics(names).allTopicNames().get();
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof UnknownTopicOrPartitionException) || tries == 20) {
          throw e;
        }
        Thread.sleep(100);
      }
    }
  }

  /**
   * Returns as many copies as Kafka keeps of its own offsets. Fewer brokers than that may be up
   * just now.
   */
  private static int copies(Admin admin) throws ExecutionException, InterruptedException {
    var broker =
        new ConfigResource(
            ConfigResource.Type.BROKER,
            admin.describeCluster().nodes().get().iterator().next().idString());
    var own =
        Objects.requireNonNull(admin.describeConfigs(List.of(broker)).all().get().get(broker))
            .get("offsets.topic.replication.factor");
    return own == null ? COPIES : Math.min(COPIES, Integer.parseInt(own.value()));
  }

  private static void create(Admin admin, NewTopic topic)
      throws ExecutionException, InterruptedException {
    try {
      admin.createTopics(List.of(topic)).all().get();
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
    }
  }
}
