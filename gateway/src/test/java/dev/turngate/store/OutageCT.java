package dev.turngate.store;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.config.ConfigFile;
import dev.turngate.gateway.Gateway;
import dev.turngate.testing.Client;
import dev.turngate.testing.PostgresServer;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutageCT {
  @Test
  void whilePostgresIsDown_theApiAsksForARetry(@TempDir Path folder) throws Exception {
    try (var postgres = new PostgresServer()) {
      String yaml =
          "data_dir: '%s'\nreceivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}\nexporters: {sessions: {url: '%s'}}"
              .formatted(folder, postgres.newDatabase());
      try (var gateway = new Gateway(() -> ConfigFile.parse(yaml, Map.of()), Clock.systemUTC())) {
        var client = new Client(gateway.urls().get("http"));
        assertThat(client.get(SESSIONS).statusCode()).isEqualTo(200);
        postgres.kill();
        for (var reply : List.of(client.get(SESSIONS), client.call("DELETE", session("s")))) {
          assertThat(reply.statusCode()).isEqualTo(503);
          assertThat(reply.headers().firstValue("retry-after")).isPresent();
        }
        postgres.start();
        eventually(() -> assertThat(client.get(SESSIONS).statusCode()).isEqualTo(200));
      }
    }
  }
}
