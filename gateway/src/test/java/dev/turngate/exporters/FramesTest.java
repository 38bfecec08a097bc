package dev.turngate.exporters;

import static dev.turngate.testing.TestSpan.agent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FramesTest {
  @Test
  void turnsGoAsTheyAreStored_andARefusedOneIsStillFound(@TempDir Path folder) throws IOException {
    try (var provider = new Provider();
        var gateway =
            new TestGateway(
                folder,
                "exporters: {otlp_http: {endpoint: '%s', compression: zstd_frames}}"
                    .formatted(provider.url()))) {
      provider.script =
          call ->
              Provider.Reply.of(
                  call.spans().stream().anyMatch(span -> span.trace() == 4) ? 400 : 200);
      gateway.play(agent(1, 0, "a"), agent(1, 0, "a").trace(2));
      gateway.client().awaitExported("otlp_http", 2);
      gateway.play(agent(1, 0, "a").trace(3), agent(1, 0, "a").trace(4));
      gateway.client().awaitMetric("exporter_parked{exporter=\"otlp_http\"}", 1);
      gateway.client().awaitExported("otlp_http", 3);

      assertThat(provider.spans()).extracting(Seen::trace).containsExactlyInAnyOrder(1L, 2L, 3L);
      assertThat(provider.calls)
          .allMatch(call -> call.headers().getFirst("Content-Encoding").equals("zstd"));
    }
  }
}
