package dev.turngate.export;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.otlp.Slice;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What becomes of a batch that a provider refuses: because of one span, or because it is not well.
 */
@Execution(ExecutionMode.CONCURRENT)
abstract class DeliveryContract {

  @TempDir Path folder;
  final Provider provider;
  final String type;
  final String parked;
  TestGateway gateway;

  DeliveryContract(String type, Provider provider) {
    this.type = type;
    this.provider = provider;
    parked = "exporter_parked{exporter=\"" + type + "\"}";
  }

  /** Returns how the exporter names the answer that stands for this HTTP status. */
  abstract String answer(int status);

  void start(String settings) throws IOException {
    gateway =
        new TestGateway(
            folder,
            "exporters: {%s: {endpoint: '%s', retry_on_failure: {initial_interval: 2ms, max_interval: 10ms}, %s}}"
                .formatted(type, provider.url(), settings));
  }

  @AfterEach
  void stop() {
    gateway.close();
    provider.close();
  }

  private void refuse(int status, Predicate<Seen> atFault) {
    provider.script =
        call ->
            call.spans().stream().anyMatch(atFault)
                ? new Provider.Reply(
                    status, Map.of(), Slice.of("{\"error\": {\"message\": \"bad span\"}}"))
                : Provider.Reply.of(200);
  }

  JsonNode status() {
    return gateway.client().json("/v1/admin/status").at("/exporters/0");
  }

  /** Lets the gateway's clock run until the assertions hold. */
  private void overTime(ThrowingRunnable assertions) {
    eventually(
        () -> {
          gateway.clock.advance(Duration.ofSeconds(5));
          assertions.run();
        });
  }

  private void awaitMoreCalls(int more) {
    int before = provider.calls.size();
    overTime(() -> assertThat(provider.calls.size()).isGreaterThan(before + more));
  }

  static TestSpan[] turn(long trace, int spans) {
    return LongStream.rangeClosed(1, spans)
        .mapToObj(id -> (id == 1 ? agent(1, 0, "a") : chat(id, 1)).trace(trace))
        .toArray(TestSpan[]::new);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 403, 409, 413, 500})
  void spanThatIsNeverAccepted_isParked_andItsNeighboursArrive(int status) throws IOException {
    refuse(status, span -> span.id() == 3);
    start("");
    gateway.play(turn(1, 5));
    overTime(() -> assertThat(status().get("lag_bytes").asLong()).isZero());
    assertThat(provider.spans()).extracting(Seen::id).containsExactlyInAnyOrder(1L, 2L, 4L, 5L);
    var line =
        (ObjectNode) Seen.JSON.readTree(folder.resolve("data/parked/" + type + ".jsonl").toFile());
    String words = answer(status) + ": bad span";
    assertThat(line.remove("refusal").asText()).isEqualTo(words);
    assertThat(Seen.in(line)).extracting(Seen::id).containsExactly(3L);
    assertThat(gateway.client().metric("spans_parked_total{exporter=\"" + type + "\"}"))
        .isEqualTo(1);
    assertThat(
            gateway
                .client()
                .json("/v1/admin/exporters/" + type + "/parked")
                .at("/data/0/refusal")
                .asText())
        .isEqualTo(words);
    assertThat(status().get("last_error").asText()).contains("parked", words);

    gateway.play(agent(1, 0, "a").trace(2));
    eventually(() -> assertThat(status().get("last_error").isNull()).isTrue());
    assertThat(status().get("parked_refusal").asText()).isEqualTo(words);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 500, 502})
  void batchesOfNothingButFaultySpans_holdUpNoLaterOne_andAreParked(int status) throws IOException {
    refuse(status, span -> span.trace() <= 6);
    start("concurrency: 1");
    for (long trace = 1; trace <= 6; trace++) {
      long sent = trace;
      gateway.play(turn(trace, 2));
      eventually(
          () -> assertThat(provider.calls).anyMatch(call -> call.spans().get(0).trace() == sent));
    }
    assertThat(gateway.client().metric(parked)).isZero();
    var good = new AtomicLong(6);
    overTime(
        () -> {
          gateway.play(turn(good.incrementAndGet(), 1));
          assertThat(gateway.client().metric(parked)).isEqualTo(12);
        });
    gateway.drain();
    assertThat(provider.spans()).hasSize(good.intValue() - 6);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 403, 413, 500, 503})
  void providerThatRefusesEverything_getsNothingParked_andAllOnceItRecovers(int status)
      throws IOException {
    start("");
    gateway.play(turn(1, 1));
    gateway.client().awaitExported(type, 1);
    refuse(status, span -> true);
    gateway.play(turn(2, 9));
    awaitMoreCalls(3);
    gateway.play(turn(3, 1));
    awaitMoreCalls(20);
    assertThat(gateway.client().metric(parked)).isZero();
    eventually(
        () ->
            assertThat(status().get("last_error").asText())
                .contains("holding", answer(status) + ": bad span"));

    refuse(status, span -> false);
    gateway.drain();
    assertThat(provider.spans()).hasSize(11);
    assertThat(status().get("last_error").isNull()).isTrue();
  }

  @Test
  void refusalThatIsStillOnItsWayWhenTheProviderRecovers_parksNothing() throws IOException {
    var recovered = new CountDownLatch(1);
    provider.script =
        call -> {
          int number = provider.calls.size();
          if (number == 2) {
            recovered.await();
          }
          return Provider.Reply.of(number <= 2 ? 400 : 200);
        };
    start("");
    gateway.play(turn(1, 1));
    eventually(() -> assertThat(provider.calls).hasSize(2));
    gateway.play(turn(2, 1));
    gateway.client().awaitExported(type, 1);
    recovered.countDown();
    gateway.drain();
    assertThat(provider.spans()).extracting(Seen::trace).containsExactly(2L, 1L);
  }

  @Test
  void outageWithOneGoodMoment_parksNothing() throws IOException {
    provider.script = call -> Provider.Reply.of(provider.calls.size() == 4 ? 200 : 500);
    start("");
    gateway.play(turn(1, 40));
    awaitMoreCalls(300);
    assertThat(gateway.client().metric(parked)).isZero();
    provider.script = call -> Provider.Reply.of(200);
    gateway.drain();
    assertThat(provider.spans()).extracting(Seen::id).hasSize(40).doesNotHaveDuplicates();
  }

  @Test
  void providerThatFailsHalfTheTime_getsEverythingOnce() throws IOException {
    var random = new Random(1);
    provider.script = call -> Provider.Reply.of(random.nextBoolean() ? 200 : 500);
    start("");
    for (int trace = 1; trace <= 20; trace++) {
      gateway.play(turn(trace, 6));
    }
    overTime(() -> assertThat(status().get("lag_bytes").asLong()).isZero());
    assertThat(gateway.client().metric(parked)).isZero();
    assertThat(provider.spans())
        .extracting(span -> List.of(span.trace(), span.id()))
        .hasSize(120)
        .doesNotHaveDuplicates();
  }

  @Test
  void partsOnBothSidesOfAHeldSpan_areNotRepeatedAfterARestart() throws IOException {
    refuse(500, span -> span.id() == 3);
    start("");
    gateway.play(turn(1, 6));
    gateway.client().awaitExported(type, 5);
    gateway.close();
    refuse(500, span -> false);
    gateway.start();
    gateway.drain();
    assertThat(provider.spans())
        .extracting(Seen::id)
        .containsExactlyInAnyOrder(1L, 2L, 3L, 4L, 5L, 6L);
  }

  @Test
  void outageOnAQuietGateway_justAfterOneRequestGotThrough_parksNothing() throws IOException {
    provider.script = call -> Provider.Reply.of(call.spans().get(0).trace() == 2 ? 200 : 503);
    start("");
    gateway.play(turn(1, 1));
    awaitMoreCalls(1);
    gateway.play(turn(2, 1));
    gateway.client().awaitExported(type, 1);
    awaitMoreCalls(40);
    assertThat(gateway.client().metric(parked)).isZero();
  }

  @Test
  void oneGoodMomentAmidRefusalsOfEverything_doesNotParkAWholeBatch() throws IOException {
    provider.script = call -> Provider.Reply.of(call.spans().get(0).trace() == 2 ? 200 : 400);
    start("");
    gateway.play(turn(1, 30));
    awaitMoreCalls(1);
    gateway.play(turn(2, 1));
    gateway.client().awaitExported(type, 1);
    awaitMoreCalls(120);
    assertThat(gateway.client().metric(parked)).isEqualTo(16);
  }

  @Test
  void request_hasTheHeaders_isCompressed_andIsNormalized() throws IOException {
    start("headers: {x-key: zqx-token}");
    gateway.play(agent(1, 0, "a").session("s"), chat(2, 1));
    gateway.client().awaitExported(type, 2);

    assertThat(provider.accepted.get(0).headers().getFirst("x-key")).isEqualTo("zqx-token");
    assertThat(provider.accepted.get(0).headers().values()).contains(List.of("gzip"));
    assertThat(Seen.byId(provider.spans()).get(2L).attributes()).containsEntry("session.id", "s");
  }

  @Test
  void providerThatAsksForAPause_getsIt_andThenTheWholeBatch() throws IOException {
    provider.script =
        call ->
            provider.calls.size() == 1
                ? new Provider.Reply(429, Map.of("Retry-After", "1"), Slice.EMPTY)
                : Provider.Reply.of(200);
    start("");
    gateway.play(turn(1, 4));
    gateway.client().awaitExported(type, 4);

    assertThat(provider.calls).hasSize(2);
    assertThat(provider.calls.get(1).nanos() - provider.calls.get(0).nanos())
        .isGreaterThan(1_000_000_000L);
  }

  @Test
  void spansThatAProviderDrops_areCounted_andNotSentAgain() throws IOException {
    var reply = ExportTraceServiceResponse.newBuilder();
    reply.getPartialSuccessBuilder().setRejectedSpans(1).setErrorMessage("too old");
    provider.script =
        call ->
            new Provider.Reply(
                200, Map.of("Content-Type", Client.PROTO), Slice.of(reply.build().toByteArray()));
    start("");
    gateway.play(turn(1, 4));
    gateway.client().awaitExported(type, 3);

    gateway.client().awaitMetric("spans_rejected_total{exporter=\"" + type + "\"}", 1);
    eventually(() -> assertThat(status().get("last_error").asText()).contains("too old"));
    assertThat(provider.calls).hasSize(1);
  }

  @Test
  void providerThatIsNotThere_keepsTheBacklog() throws IOException {
    start("");
    provider.close();
    gateway.play(turn(1, 4));

    eventually(() -> assertThat(status().get("last_error").asText()).contains("will retry"));
    assertThat(status().get("lag_bytes").asLong()).isPositive();
    assertThat(gateway.client().metric(parked)).isZero();
  }
}
