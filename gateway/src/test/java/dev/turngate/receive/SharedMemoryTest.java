package dev.turngate.receive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Provider;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Requests use one another's arrays, and none may show in another. */
class SharedMemoryTest {
  @TempDir Path folder;

  private static String text(long trace) {
    return Character.toString('a' + (int) (trace % 26))
        .repeat(new Random(trace).nextInt(30_000, 400_000));
  }

  @Test
  void largeRequestsSideBySide_arriveAsTheyWereSent() throws IOException {
    try (var provider = new Provider();
        var gateway =
            new TestGateway(
                folder, "exporters: {otlp_http: {endpoint: '%s'}}".formatted(provider.url()))) {
      LongStream.range(0, 8)
          .mapToObj(
              sender ->
                  CompletableFuture.runAsync(
                      () -> {
                        for (long trace = 1 + sender; trace <= 160; trace += 8) {
                          gateway
                              .client()
                              .send(
                                  TestSpan.agent(1, 0, "a").trace(trace).with("said", text(trace)));
                        }
                      },
                      task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
      gateway.closeTurns();
      gateway.client().awaitExported("otlp_http", 160);

      assertThat(provider.spans())
          .hasSize(160)
          .allMatch(span -> text(span.trace()).equals(span.attributes().get("said")));
    }
  }
}
