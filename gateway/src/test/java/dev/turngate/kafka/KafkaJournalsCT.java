package dev.turngate.kafka;

import static dev.turngate.testing.Client.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.journal.Journals;
import dev.turngate.journal.JournalsContract;
import dev.turngate.testing.Servers;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class KafkaJournalsCT extends JournalsContract {
  private final String prefix = UUID.randomUUID().toString();

  @Override
  protected Journals open() throws Exception {
    var journals =
        new KafkaJournals(
            new KafkaSettings(List.of(Servers.broker().address()), prefix, 1, Map.of()), meters);
    eventually(
        () -> {
          journals.watch();
          assertThat(journals.trouble()).isNull();
        });
    return journals;
  }

  @Test
  void whatRetentionRemovedUnread_isCounted_andTheRestIsRead() throws Exception {
    accept("a", "b", "c");
    consume("one", journal -> journal.cursor("one", 0).commit(1, ""));
    try (var admin = Admin.create(Map.of("bootstrap.servers", Servers.broker().address()))) {
      admin
          .deleteRecords(
              Map.of(new TopicPartition(prefix + ".intake", 0), RecordsToDelete.beforeOffset(2)))
          .all()
          .get();
    }
    consume(
        "one",
        journal ->
            assertThat(from(journal, journal.cursor("one", 0).offset())).containsExactly("c"));
    assertThat(meters.get("turngate.journal.lost.records").counter().count()).isEqualTo(1);
  }
}
