package dev.turngate.cli;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.otlp.Slice;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class OperateIT {
  private static final String BASE =
      "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}\nturns: {grace: 10ms}\n";

  @TempDir Path folder;

  @Test
  void sighup_reloads_unlessTheFileIsBad() throws IOException {
    Path config = Files.writeString(folder.resolve("c.yaml"), BASE);
    try (var jar = new Jar(folder, "serve", "--config", "c.yaml")) {
      Client client = jar.client();
      Files.writeString(
          config, BASE + "exporters: {debug: {}}\nroutes: [{when: nonsense, to: [debug]}]");
      jar.hangUp();
      eventually(
          () -> assertThat(jar.output()).contains("The settings stay as they were: c.yaml:4"));
      assertThat(client.get(SESSIONS).statusCode()).isEqualTo(200);

      Files.writeString(config, BASE.replace("10ms", "9ms") + "exporters: {debug: {}}");
      jar.hangUp();
      eventually(
          () ->
              assertThat(jar.output()).contains("The change to turns takes a restart", "Reloaded"));
      client.send(span(1, 0, "red \u001b[31m"));
      eventually(() -> assertThat(jar.output()).contains("other      red \\u001b[31m"));
    }
  }

  @Test
  void underNohup_saysHowToReload() throws IOException {
    Files.writeString(folder.resolve("c.yaml"), BASE);
    try (var jar = new Jar(folder, List.of("nohup"), "serve", "--config", "c.yaml")) {
      eventually(() -> assertThat(jar.output()).contains("only `turngate reload`", "Listening"));
    }
  }

  @Test
  void operatorsCommands_workOnARunningGateway() throws IOException {
    try (var provider = new Provider()) {
      provider.script =
          call ->
              call.spans().stream().anyMatch(span -> span.id() == 1)
                  ? new Provider.Reply(400, Map.of(), Slice.of("no agents here"))
                  : Provider.Reply.of(200);
      Files.writeString(
          folder.resolve("c.yaml"),
          BASE
              + "exporters: {sessions: {}, otlp_http/x: {endpoint: '%s'}}"
                  .formatted(provider.url()));
      try (var jar = new Jar(folder, "serve", "--config", "c.yaml")) {
        String url = "--url=" + jar.client().url();
        jar.client().send(agent(1, 0, "a").session("s"), chat(2, 1));
        jar.client().awaitMetric("exporter_parked{exporter=\"otlp_http/x\"}", 1);

        assertThat(Jar.run(folder, 0, "status", url))
            .containsPattern("otlp_http/x .* 1 .*HTTP 400: no agents here")
            .contains("Disk: intake");
        assertThat(Jar.run(folder, 0, "parked", url)).contains("invoke_agent", "no agents here");
        assertThat(jar.output()).contains("parked an item", "no agents here");
        assertThat(Jar.run(folder, 0, "backup", url, "b.zip")).startsWith("Saved");
        provider.script = call -> Provider.Reply.of(200);
        assertThat(Jar.run(folder, 0, "parked", url, "--resend")).contains("1 delivered");
        assertThat(Jar.run(folder, 1, "drop-backlog", url, "none"))
            .contains("there are sessions, otlp_http/x");
      }
    }
    Files.writeString(folder.resolve("d.yaml"), BASE + "data_dir: restored");
    Jar.run(folder, 0, "restore", "--config", "d.yaml", "b.zip");
    try (var jar = new Jar(folder, "serve", "--config", "d.yaml")) {
      eventually(() -> assertThat(jar.client().spans("s")).hasSize(2));
    }
    assertThat(Jar.run(folder, 0, "--version")).matches("Turngate \\d\\S+\\s*");
  }

  @Test
  void validate_showsWhereEachTurnWouldGo() throws IOException {
    Files.writeString(
        folder.resolve("c.yaml"),
        "routes: [{when: turn.outcome == 'failed', to: [sessions]}, {when: turn.total_tokens > 250000, content: drop, to: [sessions]}]");
    var arguments = new ArrayList<>(List.of("validate", "--config", "c.yaml"));
    Stream.of(1, 2, 3)
        .forEach(
            i ->
                arguments.add(
                    Path.of("recordings/worked-example/00" + i + ".json")
                        .toAbsolutePath()
                        .toString()));

    assertThat(Jar.run(folder, 0, arguments.toArray(String[]::new)))
        .contains("session sess_123", "252468 tokens", "routes[1] -> sessions (without content)")
        .doesNotContain("routes[0]");
  }

  /**
   * The JVM reads its hosts file at every lookup, and opening a pipe that nobody writes to never
   * returns.
   */
  @Test
  void stalledDnsLookup_endsAtTheTimeout() throws IOException {
    new ProcessBuilder("mkfifo", folder.resolve("hosts").toString()).start().onExit().join();
    Files.writeString(
        folder.resolve("c.yaml"),
        BASE + "exporters: {otlp_http: {endpoint: 'http://provider.invalid', timeout: 300ms}}");
    try (var jar =
        new Jar(
            folder,
            List.of("env", "-u", "HTTP_PROXY", "-u", "http_proxy"),
            "-Djdk.net.hosts.file=hosts",
            "serve",
            "--config",
            "c.yaml")) {
      jar.client().send(agent(1, 0, "a"));
      eventually(() -> assertThat(jar.output()).contains("no answer within the timeout"));
    }
  }

  @Test
  void loopsUnderPrivacy_areCountedAcrossARestart() throws IOException {
    Files.writeString(folder.resolve("c.yaml"), BASE + "routes: [{content: drop, to: [sessions]}]");
    LongFunction<TestSpan> call =
        id -> tool(id, 1, "fetch").with("gen_ai.tool.call.arguments", "page 1");
    try (var jar = new Jar(folder, "serve", "--config", "c.yaml")) {
      jar.client().send(agent(1, 0, "a").session("s"), call.apply(2), call.apply(3));
      jar.client().awaitExported("sessions", 3);
    }
    try (var jar = new Jar(folder, "serve", "--config", "c.yaml")) {
      jar.client().send(call.apply(4));
      eventually(
          () ->
              assertThat(jar.client().json(session("s")).at("/turngate/loops").asInt())
                  .isEqualTo(1));
    }
  }
}
