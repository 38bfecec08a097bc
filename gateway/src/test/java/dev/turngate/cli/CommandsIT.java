package dev.turngate.cli;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.turngate.testing.Certificate;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsIT {

  @TempDir Path folder;

  @Test
  void validateAndServe_refuseABadFileAlike() throws IOException {
    Files.writeString(folder.resolve("c.yaml"), "turns:\n  grase: 1s\n");
    for (String command : List.of("validate", "serve")) {
      try (var jar = new Jar(folder, command, "--config", "c.yaml")) {
        assertThat(jar.exitCode()).isEqualTo(2);
        assertThat(jar.output())
            .startsWith("turngate: c.yaml:2: turns.grase: unknown key")
            .hasLineCount(1);
      }
    }
    Files.writeString(folder.resolve("c.yaml"), "turns:\n  grace: 1s\n");
    try (var jar = new Jar(folder, "validate", "--config", "c.yaml")) {
      assertThat(jar.exitCode()).isZero();
    }
    assertThat(folder.resolve("data")).doesNotExist();
  }

  @Test
  void demo_showsRecordedSessions_andCleansUp() throws IOException {
    try (var jar = new Jar(folder, "demo", "--port", "0")) {
      Client client = jar.client();
      assertThat(jar.output()).containsPattern("sess_123 +agent_123 +1 +3 +11 +10 +252,468");
      assertThat(client.spans("sess_123")).hasSize(24);
      jar.stop();
    }
    assertThat(folder).isDirectoryNotContaining("glob:**turngate-demo*");
  }

  @Test
  void load_runsAndFindsEverySpan() throws IOException {
    try (var jar =
        new Jar(folder, "load", "--warmup=0", "--seconds=1", "--rate=2000", "--connections=1")) {
      assertThat(jar.exitCode()).as(jar.output()).isZero();
      assertThat(jar.output())
          .containsPattern("([1-9][\\d,]+) acknowledged, \\1 at the sink, \\1 in the store");
    }
  }

  @Test
  void providerOverTls_getsSpansOnlyOnceItIsTrusted() throws Exception {
    try (var provider = new Provider(httpsServer())) {
      Files.writeString(
          folder.resolve("c.yaml"),
          """
          receivers: {otlp: {protocols: {http: {endpoint: "127.0.0.1:0"}}}}
          turns: {grace: 10ms}
          exporters: {otlp_http: {endpoint: "https://127.0.0.1:%d"}}
          """
              .formatted(provider.port()));
      try (var jar = new Jar(folder, "serve", "--config", "c.yaml")) {
        jar.client().send(agent(1, 0, "a"));
        eventually(() -> assertThat(jar.output()).contains("SSLHandshakeException"));
        assertThat(provider.calls).isEmpty();
      }
      Files.writeString(
          folder.resolve("c.yaml"),
          Files.readString(folder.resolve("c.yaml"))
              .replace("otlp_http: {", "otlp_http: {tls: {ca_file: cert.pem}, "));
      try (var jar = new Jar(folder, "serve", "--config", "c.yaml")) {
        jar.client().awaitExported("otlp_http", 1);
        assertThat(provider.spans()).hasSize(1);
      }
    }
  }

  private HttpsServer httpsServer() throws Exception {
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(Certificate.create(folder).store(), Certificate.PASSWORD.toCharArray());
    var tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    var server = HttpsServer.create();
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    return server;
  }

  @Test
  void keygen_makesAKeyThatARunningGatewayTakes() throws IOException {
    Files.writeString(
        folder.resolve("c.yaml"),
        "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}");
    try (var gateway = new Jar(folder, "serve", "--config", "c.yaml");
        var keygen =
            new Jar(folder, "keygen", "--project", "shop,123", "--scope", "api.agents.read")) {
      assertThat(keygen.exitCode()).isZero();
      String key =
          keygen.output().lines().filter(line -> line.startsWith("tg_")).findFirst().orElseThrow();
      Client client = gateway.client();

      eventually(() -> assertThat(client.get(Client.SESSIONS).statusCode()).isEqualTo(401));
      assertThat(client.withKey(key).json("/v1/dashboard/access").findValuesAsText("id"))
          .containsExactly("shop", "123");
      assertThat(gateway.output()).doesNotContain(key);
    }
  }
}
