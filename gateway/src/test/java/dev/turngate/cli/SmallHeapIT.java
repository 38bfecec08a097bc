package dev.turngate.cli;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static dev.turngate.testing.TestSpan.span;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStream;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestSpan;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a 256 MiB heap acknowledges, it can also deliver. */
class SmallHeapIT {
  @TempDir Path folder;

  @Test
  void largeInput_isDeliveredOrRefused_whileAProviderHangs() throws IOException {
    try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      Files.writeString(
          folder.resolve("c.yaml"),
          """
          receivers: {otlp: {protocols: {http: {endpoint: "127.0.0.1:0"}}}}
          turns: {grace: 10ms}
          exporters: {sessions: {}, file: {path: t.jsonl}, otlp_http: {endpoint: "http://127.0.0.1:%d"}}
          """
              .formatted(silent.getLocalPort()));
      try (var jar = new Jar(folder, "-Xmx256m", "serve", "--config", "c.yaml")) {
        Client client = jar.client();
        for (long trace = 1; trace <= 6; trace++) {
          // A control character takes six times the room in JSON.
          client.send(
              agent(1, 0, "a")
                  .trace(trace)
                  .with("p", (trace == 1 ? "\033" : "x").repeat(20_000_000)));
          client.awaitExported("sessions", trace);
        }
        var huge = TestSpan.request(agent(1, 0, "a").with("p", "x".repeat(62 << 20)));
        assertThat(client.post("/v1/traces", Client.PROTO, huge.toByteArray()).statusCode())
            .isEqualTo(413);

        // Enrichment makes each of these forty times as large.
        var spans =
            new ArrayList<>(
                List.of(agent(1, 0, "n".repeat(500)).session("s".repeat(500)).trace(7)));
        LongStream.range(2, 99_001).forEach(id -> spans.add(span(id, 1, "").trace(7)));
        client.send(spans);
        client.awaitExported("sessions", 99_006);
        client.awaitExported("file", 99_006);
      }
    }
  }

  @Test
  void bomb_slowConnections_andTwentyLargeRequestsAtOnce_leaveItAnswering() throws Exception {
    Files.writeString(
        folder.resolve("c.yaml"),
        "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}\nturns: {grace: 10ms}");
    var bomb = new ByteArrayOutputStream();
    try (var out = new ZstdOutputStream(bomb)) {
      for (int i = 0; i < 2048; i++) {
        out.write(new byte[1 << 20]);
      }
    }
    byte[] large =
        request(
                LongStream.rangeClosed(1, 600)
                    .mapToObj(i -> chat(1, 0).trace(i).with("prompt", "x".repeat(104_000)))
                    .toList())
            .toByteArray();
    var slow = new ArrayList<Socket>();
    var threads = Executors.newCachedThreadPool();
    try (var jar = new Jar(folder, "-Xmx256m", "serve", "--config", "c.yaml")) {
      Client client = jar.client();
      while (slow.size() < 1000) {
        slow.add(new Socket(client.url().getHost(), client.url().getPort()));
        slow.get(slow.size() - 1)
            .getOutputStream()
            .write(
                "POST /v1/traces HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 60000000\r\n\r\n{"
                    .getBytes(US_ASCII));
      }
      assertThat(
              client
                  .post("/v1/traces", Client.PROTO, bomb.toByteArray(), "Content-Encoding", "zstd")
                  .statusCode())
          .isEqualTo(413);
      var replies =
          Stream.generate(
                  () ->
                      CompletableFuture.supplyAsync(
                          () -> client.post("/v1/traces", Client.PROTO, large).statusCode(),
                          threads))
              .limit(20)
              .toList();
      while (!replies.stream().allMatch(CompletableFuture::isDone)) {
        assertThat(client.get("/healthz").statusCode()).isEqualTo(200);
        Thread.sleep(50);
      }

      assertThat(replies.stream().map(CompletableFuture::join)).isSubsetOf(200, 503);
      eventually(
          () ->
              assertThat(client.post("/v1/traces", Client.PROTO, large).statusCode())
                  .isEqualTo(200));
      client.awaitExported("sessions", 600);
    } finally {
      threads.shutdown();
      for (Socket socket : slow) {
        socket.close();
      }
    }
  }
}
