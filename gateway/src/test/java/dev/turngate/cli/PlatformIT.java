package dev.turngate.cli;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import dev.turngate.testing.DuckDb;
import dev.turngate.testing.GrpcProvider;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example that takes a Collector's place, from the jar and on the real clock. */
class PlatformIT {
  @TempDir Path folder;

  @Test
  void loopingAgent_firesOneAlertBeforeItEnds_andItsTurnReachesEveryDestination() throws Exception {
    Path config = Files.copy(Path.of("../config/platform.yaml"), folder.resolve("c.yaml"));
    try (var tempo = new GrpcProvider();
        var vendor = new Provider();
        var webhook = new Provider();
        var jar =
            new Jar(
                folder,
                List.of(
                    "env",
                    "HTTP_ADDRESS=127.0.0.1:0",
                    "GRPC_ADDRESS=127.0.0.1:0",
                    "TEMPO_ADDRESS=127.0.0.1:" + tempo.port(),
                    "VENDOR_URL=" + vendor.url(),
                    "VENDOR_KEY=k",
                    "WEBHOOK_URL=" + webhook.url()),
                "serve",
                "--config=c.yaml")) {
      Client client = jar.client();
      client.send(span(1, 0, "GET").with("http.route", "/healthz").trace(2));
      for (long id = 2; id < 14; id += 2) {
        client.send(
            chat(id, 1).session("s").usage(100, 10).said("Where is my order?", "Let me look"),
            tool(id + 1, 1, "find_order").with("gen_ai.tool.call.arguments", "{}"));
      }
      eventually(() -> assertThat(webhook.calls).hasSize(1));
      assertThat(tempo.calls).isEmpty();

      String url = "--url=" + client.url();
      String good = Files.readString(config);
      Files.writeString(config, good + "service: {}\n");
      assertThat(Jar.run(folder, 2, "reload", url))
          .contains("c.yaml:" + (good.lines().count() + 1) + ": service: is not needed");
      Files.writeString(config, good);
      assertThat(Jar.run(folder, 0, "reload", url)).contains("Reloaded");

      client.send(agent(1, 0, "support").with("user.email", "ann@example.com"));
      client.awaitExported("otlp/tempo", 13);
      client.awaitExported("otlphttp/vendor", 13);
      jar.stop();

      assertThat(webhook.calls).hasSize(1);
      assertThat(tempo.spans()).hasSize(13);
      assertThat(Seen.byId(tempo.spans()).get(1L).attributes().get("user.email").toString())
          .matches("[0-9a-f]{64}");
      assertThat(vendor.spans())
          .noneMatch(span -> span.attributes().containsKey("gen_ai.input.messages"));
      assertThat(
              DuckDb.query(
                  folder.resolve("lake"),
                  "SELECT agent, total_tokens, loops, metadata['deployment.environment'] FROM turns"))
          .containsExactly("support 660 1 prod");
    }
  }
}
