package dev.turngate.gateway;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A gateway on one machine whose journals have several partitions. */
class PartitionsTest {
  private static final int TRACES = 40;

  @TempDir Path folder;
  private Provider provider;
  private TestGateway gateway;

  @BeforeEach
  void startProvider() throws IOException {
    provider = new Provider();
  }

  @AfterEach
  void stop() {
    gateway.close();
    provider.close();
  }

  private String settings(int partitions) {
    return "journal: {partitions: %d}\nexporters: {sessions: {}, otlp_http: {endpoint: '%s', concurrency: 2}}"
        .formatted(partitions, provider.url());
  }

  private void restartWith(int partitions) throws IOException {
    gateway.close();
    gateway.settings = settings(partitions);
    gateway.start();
  }

  private void sendToEach(int firstTrace, Supplier<TestSpan> span) {
    gateway
        .client()
        .send(
            IntStream.range(firstTrace, firstTrace + TRACES)
                .mapToObj(trace -> span.get().trace(trace))
                .toList());
  }

  private void assertEveryCallKnowsItsAgent(int calls) {
    assertThat(provider.spans())
        .filteredOn(span -> span.id() > 1)
        .hasSize(calls)
        .allSatisfy(span -> assertThat(span.get("session.id")).isEqualTo("s"));
  }

  @Test
  void everyPartitionTakesItsShare_andAllOfItIsDelivered() throws IOException {
    gateway = new TestGateway(folder, settings(3));
    sendToEach(1, () -> chat(2, 1).usage(3, 1));
    sendToEach(1, () -> agent(1, 0, "a").session("s"));
    gateway.drain();

    assertEveryCallKnowsItsAgent(TRACES);
    assertThat(gateway.client().spans("s")).hasSize(2 * TRACES);
    assertThat(gateway.client().metric("intake_partitions")).isEqualTo(3);
    for (String partition : List.of("turns", "turns-1", "turns-2")) {
      assertThat(
              Files.size(
                  folder.resolve("data").resolve(partition).resolve("0".repeat(20) + ".log")))
          .isGreaterThan(1000);
    }
  }

  @Test
  void addedPartitions_splitNoOpenTurn_andLateSpansStillFindTheirs() throws IOException {
    gateway = new TestGateway(folder, settings(1));
    sendToEach(1, () -> agent(1, 0, "a").session("s"));
    gateway.drain();
    sendToEach(101, () -> chat(2, 1));
    restartWith(2);
    sendToEach(201, () -> chat(2, 1));
    restartWith(5);
    restartWith(1);
    sendToEach(1, () -> chat(2, 1));
    sendToEach(101, () -> agent(1, 0, "a").session("s"));
    sendToEach(201, () -> agent(1, 0, "a").session("s"));
    gateway.drain();

    assertEveryCallKnowsItsAgent(3 * TRACES);
    assertThat(gateway.client().metric("intake_partitions")).isEqualTo(5);
  }

  @Test
  void backup_hasEveryPartition() throws IOException {
    gateway = new TestGateway(folder, settings(3));
    sendToEach(1, () -> chat(2, 1));
    Path zip =
        Files.write(folder.resolve("backup.zip"), gateway.client().get("/v1/admin/backup").body());
    gateway.close();
    Backup.restore(zip, folder.resolve("elsewhere/data"));
    gateway = new TestGateway(folder.resolve("elsewhere"), settings(1));
    sendToEach(1, () -> agent(1, 0, "a").session("s"));
    gateway.drain();

    assertEveryCallKnowsItsAgent(TRACES);
  }

  @Test
  void provider_getsNoMoreRequestsAtOnceThanItsConcurrency() throws IOException {
    var underWay = new AtomicInteger();
    var most = new AtomicInteger();
    provider.script =
        call -> {
          most.accumulateAndGet(underWay.incrementAndGet(), Math::max);
          Thread.sleep(200);
          underWay.decrementAndGet();
          return Provider.Reply.of(200);
        };
    gateway = new TestGateway(folder, settings(6));
    sendToEach(1, () -> agent(1, 0, "a"));
    gateway.drain();

    assertThat(provider.spans()).hasSize(TRACES);
    assertThat(most.get()).isBetween(1, 2);
  }

  @Test
  void resentParkedSpan_waitsForItsTurnToo() throws Exception {
    provider.script =
        call ->
            Provider.Reply.of(call.spans().stream().anyMatch(span -> span.id() == 3) ? 400 : 200);
    gateway = new TestGateway(folder, settings(6));
    gateway.play(agent(1, 0, "a").trace(999), chat(2, 1).trace(999), chat(3, 1).trace(999));
    Client.eventually(
        () -> {
          gateway.clock.advance(Duration.ofSeconds(5));
          assertThat(gateway.client().metric("spans_parked_total{exporter=\"otlp_http\"}"))
              .isEqualTo(1);
        });
    int earlier = provider.calls.size();
    var answer = new CountDownLatch(1);
    provider.script =
        call -> {
          answer.await();
          return Provider.Reply.of(200);
        };
    sendToEach(1, () -> agent(1, 0, "a"));
    gateway.settle();
    Client.eventually(() -> assertThat(provider.calls).hasSize(earlier + 2));

    var resend =
        CompletableFuture.supplyAsync(
            () -> gateway.client().call("POST", "/v1/admin/exporters/otlp_http/parked/resend"));
    Thread.sleep(300);
    assertThat(provider.calls).hasSize(earlier + 2);
    answer.countDown();
    assertThat(resend.get().statusCode()).isEqualTo(200);
    gateway.drain();
    assertThat(provider.spans()).hasSize(TRACES + 3);
  }

  @Test
  void batchThatWaitsForItsTurn_isCheckedAgainstANewErasure() throws IOException {
    var erased = new CountDownLatch(1);
    provider.script =
        call -> {
          erased.await();
          return Provider.Reply.of(200);
        };
    gateway = new TestGateway(folder, settings(6));
    sendToEach(1, () -> agent(1, 0, "a").with("user.id", "ann"));
    gateway.settle();
    Client.eventually(() -> assertThat(provider.calls).hasSize(2));
    assertThat(gateway.client().postJson("/v1/erasures", "{\"user\":\"ann\"}").statusCode())
        .isEqualTo(200);
    erased.countDown();
    gateway.drain();

    assertThat(provider.calls).hasSize(2);
  }

  @Test
  void scoresOfAProject_reachAFileInTheirOrder() throws IOException {
    gateway =
        new TestGateway(
            folder,
            "journal: {partitions: 4}\nexporters: {file: {path: '${env:DIR}/out.jsonl', signals: [logs]}}");
    List<String> names = IntStream.range(0, 20).mapToObj(i -> "score" + i).toList();
    for (String name : names) {
      gateway.client().score("{\"session_id\":\"s\",\"name\":\"%s\",\"value\":1}".formatted(name));
      gateway.clock.advance(Duration.ofMillis(1));
    }
    gateway.drain();

    assertThat(
            Pattern.compile("score\\d+")
                .matcher(Files.readString(folder.resolve("out.jsonl")))
                .results()
                .map(MatchResult::group))
        .containsExactlyElementsOf(names);
  }
}
