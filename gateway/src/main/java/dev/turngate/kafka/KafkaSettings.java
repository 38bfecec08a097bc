package dev.turngate.kafka;

import dev.turngate.journal.Journals;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Where the journals are.
 *
 * @param prefix of the names of topics and groups
 * @param partitions for topics that are yet to be made
 * @param properties for every client, as Kafka names them
 */
public record KafkaSettings(
    List<String> brokers, String prefix, int partitions, Map<String, String> properties) {
  /** Durability and order rest on these. */
  public static final Set<String> RESERVED =
      Set.of(
          "acks",
          "enable.idempotence",
          "retries",
          "transactional.id",
          "enable.auto.commit",
          "auto.offset.reset",
          "group.id",
          "bootstrap.servers",
          "delivery.timeout.ms",
          "allow.auto.create.topics");

  String topic(Journals.Stage stage) {
    return prefix + "." + stage.label();
  }

  /** The user's properties go over the defaults. */
  Map<String, Object> client(Map<String, ?> defaults) {
    Map<String, Object> all = new HashMap<>(defaults);
    all.put("enable.metrics.push", false);
    all.put("metric.reporters", "");
    all.putAll(properties);
    all.put("bootstrap.servers", String.join(",", brokers));
    return all;
  }

  KafkaConsumer<byte[], byte[]> consumer(Map<String, ?> defaults) {
    Map<String, Object> all = client(defaults);
    all.put("enable.auto.commit", false);
    all.put("allow.auto.create.topics", false);
    all.putIfAbsent("auto.offset.reset", "none");
    return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  @Override
  public String toString() {
    return "Kafka at " + brokers; // Its properties hold passwords.
  }
}
