package dev.turngate.receive;

import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.access.Access;
import dev.turngate.access.AccessSettings;
import dev.turngate.agentlogs.LogsToSpans;
import dev.turngate.http.Budget;
import dev.turngate.http.HttpServer;
import dev.turngate.http.Listener;
import dev.turngate.http.Mount;
import dev.turngate.http.Transport;
import dev.turngate.journal.FileJournal;
import dev.turngate.journal.FileJournals;
import dev.turngate.journal.Journals;
import dev.turngate.otlp.Signal;
import dev.turngate.testing.Client;
import dev.turngate.testing.FakeClock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The receiver alone, with a small budget and a journal that the test can hold up or break. */
class OverloadTest {
  @TempDir Path folder;
  final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  final Budget budget = new Budget(100_000);
  final Transport transport =
      new Transport(
          new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()),
          NioServerSocketChannel.class);
  final AtomicInteger handedToWorkers = new AtomicInteger();
  volatile boolean behind;
  FileJournals journals;
  FileJournal journal;
  AdmissionControl admission;
  HttpServer server;

  @BeforeEach
  void start() throws IOException {
    journals = new FileJournals(folder, 1, Long.MAX_VALUE, meters);
    journal = journals.of(Journals.Stage.INTAKE).get(0);
    var room =
        new AdmissionControl.Space() {
          @Override
          public @Nullable String shortage() {
            return null;
          }

          @Override
          public boolean hasKnownRoom() {
            return true;
          }
        };
    admission = new AdmissionControl(room, () -> behind);
    Executor workers =
        task -> {
          handedToWorkers.incrementAndGet();
          new Thread(task).start();
        };
    var endpoint =
        new OtlpEndpoint(
            Signal.TRACES,
            new Intake(
                journals,
                new Access(AccessSettings.DEFAULTS, List.of(), false),
                new Arrivals(new FakeClock()),
                admission,
                new SignalFilter((signal, item) -> false, () -> false, new LogsToSpans()),
                new FakeClock(),
                meters));
    server =
        new HttpServer(
            transport,
            new Listener(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                Duration.ofMinutes(1),
                null),
            null,
            List.of(new Mount(path -> true, endpoint, workers, budget)),
            List.of(),
            pipeline -> {});
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
    transport.close();
    journals.close();
  }

  private HttpResponse<byte[]> post() {
    return new Client(URI.create("http://127.0.0.1:" + server.address().getPort()))
        .post("/v1/traces", Client.PROTO, request(chat(1, 0)).toByteArray());
  }

  private void assertRefusedAs(String reason) {
    var reply = post();
    assertThat(reply.statusCode()).isEqualTo(503);
    assertThat(reply.headers().firstValue("retry-after")).hasValue("1");
    assertThat(meters.get("turngate.requests.refused").tag("reason", reason).counter().count())
        .isEqualTo(1);
    assertThat(journal.end()).isZero();
  }

  @Test
  void acknowledgement_waitsForTheJournal_whileOthersAreServed() {
    CompletableFuture<HttpResponse<byte[]>> reply;
    Object writeLock = journal;
    synchronized (writeLock) { // Holds the writer up, as a slow sync would.
      reply = CompletableFuture.supplyAsync(this::post, task -> new Thread(task).start());
      Client.eventually(() -> assertThat(budget.usedBytes()).isPositive());
      var other = new Client(URI.create("http://127.0.0.1:" + server.address().getPort()));
      assertThat(other.get("/v1/traces").statusCode()).isEqualTo(405);
      assertThat(reply).failsWithin(Duration.ofMillis(300));
    }
    assertThat(reply.join().statusCode()).isEqualTo(200);
    assertThat(journal.end()).isPositive();
  }

  @Test
  void bytesInFlight_areBoundedAcrossConnections() throws IOException {
    try (var hog = new Socket(InetAddress.getLoopbackAddress(), server.address().getPort())) {
      String head =
          "POST / HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 900000\r\n\r\n";
      hog.getOutputStream().write((head + " ".repeat(200_000)).getBytes(US_ASCII));
      Client.eventually(() -> assertThat(budget.usedBytes()).isGreaterThan(100_000));
      assertRefusedAs("overloaded");
    }
    Client.eventually(() -> assertThat(budget.usedBytes()).isZero());
    assertThat(post().statusCode()).isEqualTo(200);
  }

  @Test
  void assemblerFarBehind_is503() {
    behind = true;
    assertRefusedAs("overloaded");
  }

  @Test
  void smallRequest_needsAWorker_onlyToWaitForTheAssembler() {
    assertThat(post().statusCode()).isEqualTo(200);
    assertThat(handedToWorkers).hasValue(0);
    Client.eventually(() -> assertThat(budget.usedBytes()).isZero());

    behind = true;
    var reply = CompletableFuture.supplyAsync(this::post, task -> new Thread(task).start());
    Client.eventually(() -> assertThat(budget.usedBytes()).isPositive());
    var other = new Client(URI.create("http://127.0.0.1:" + server.address().getPort()));
    assertThat(other.get("/v1/traces").statusCode()).isEqualTo(405);
    behind = false;
    assertThat(reply.join().statusCode()).isEqualTo(200);
    assertThat(handedToWorkers).hasValue(1);
  }

  @Test
  void journalThatCannotBeWritten_is503() throws IOException {
    journal.close();
    assertRefusedAs("storage");
    assertThat(meters.get("turngate.spans.received").counter().count()).isZero();
  }

  @Test
  void shutdown_is503() {
    admission.stopAdmitting();
    assertRefusedAs("shutdown");
  }
}
