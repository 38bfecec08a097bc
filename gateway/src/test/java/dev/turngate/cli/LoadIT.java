package dev.turngate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** This checks only that the load test runs. Its figures are for docs/performance.md. */
class LoadIT {
  @TempDir Path folder;

  @Test
  void load_reachesAGatewayInEveryProtocol() throws IOException {
    try (var gateway =
        new TestGateway(
            folder,
            "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}, grpc: {endpoint: '127.0.0.1:0'}}}}")) {
      for (String protocol : List.of("json", "grpc")) {
        double before = gateway.client().metric("spans_received_total");
        String url =
            protocol.equals("grpc")
                ? gateway.grpc().toString().replace("grpc:", "http:")
                : gateway.client().url().toString();
        assertThat(
                Jar.run(
                    folder,
                    0,
                    "load",
                    "--url",
                    url,
                    "--protocol",
                    protocol,
                    "--workload=prompts",
                    "--warmup=0",
                    "--seconds=1",
                    "--rate=200",
                    "--connections=1"))
            .contains("ack latency");
        assertThat(gateway.client().metric("spans_received_total")).isGreaterThan(before);
      }
    }
  }
}
