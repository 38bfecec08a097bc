package dev.turngate.gateway;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Provider;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each release left a backup with the worked example in its store and in an exporter's backlog, and
 * with trace 1 still open. Every later one must open them.
 */
class KeptFolderTest {
  static List<Path> releases() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/formats"))) {
      return files.toList();
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void keptFolder_opensWhole(Path backup, @TempDir Path folder) throws IOException {
    Backup.restore(backup, folder.resolve("data"));
    try (var provider = new Provider();
        var gateway =
            new TestGateway(
                folder,
                "exporters: {sessions: {}, otlp_http: {endpoint: '%s'}}"
                    .formatted(provider.url()))) {
      assertThat(gateway.client().spans("sess_123")).hasSize(24);
      assertThat(gateway.client().json(session("sess_123")).at("/usage/total_tokens").asInt())
          .isEqualTo(252_468);
      assertThat(gateway.client().json("/v1/dashboard/overview").at("/total/input_tokens").asLong())
          .isEqualTo(gateway.client().json(session("sess_123")).at("/usage/input_tokens").asLong());
      assertThat(gateway.client().json("/v1/usage").at("/total/total_tokens").asInt())
          .isEqualTo(252_468);
      gateway
          .client()
          .score(
              "{'name': 'old', 'value': 1, 'span_id': '%016x'}"
                  .formatted(gateway.client().spans("sess_123").get(0).id()));
      eventually(
          () ->
              assertThat(gateway.client().json("/v1/usage").at("/total/scores/old").asInt())
                  .isEqualTo(1));
      assertThat(
              gateway
                  .client()
                  .json("/v1/dashboard/search?q=demo_capab&mcp_server=demo_local&status=closed")
                  .at("/data/0/span_id")
                  .asText())
          .hasSize(16);
      gateway.client().awaitMetric("turns_open", 1);
      gateway.store(agent(1, 0, "a").session("s"));

      assertThat(gateway.client().spans("s")).hasSize(2);
      eventually(() -> assertThat(provider.spans()).hasSize(26));
    }
  }
}
