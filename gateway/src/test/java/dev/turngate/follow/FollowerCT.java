package dev.turngate.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.config.ConfigFile;
import dev.turngate.gateway.Gateway;
import dev.turngate.testing.Client;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Servers;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two nodes on a real broker that are both told to follow one hosted API. */
class FollowerCT {
  private static final String NODE =
      """
      data_dir: '%1$s/%2$s'
      receivers: {openai: {api_key: %2$s, base_url: '%3$s', interval: 200ms}}
      api: {endpoint: '127.0.0.1:0'}
      turns: {grace: 200ms}
      journal: {kafka: {brokers: ['%4$s'], prefix: followed, partitions: 2}}
      exporters: {otlp_http: {endpoint: '%5$s'}}
      """;

  @TempDir Path folder;

  private Gateway node(String key, StandIn hosted, Provider provider) throws Exception {
    String yaml =
        NODE.formatted(
            folder, key, hosted.server.url(), Servers.broker().address(), provider.url());
    return new Gateway(() -> ConfigFile.parse(yaml, Map.of()), Clock.systemUTC());
  }

  private static void publish(StandIn hosted) {
    StandIn.Turn turn = hosted.add("s", Clock.systemUTC());
    turn.tokens = 5;
    turn.published = true;
  }

  private static List<String> callers(StandIn hosted) {
    return hosted.server.calls.stream()
        .map(call -> call.headers().getFirst("Authorization").replace("Bearer ", ""))
        .distinct()
        .toList();
  }

  @Test
  void oneNodeFollows_andTheOtherGoesOnWhereItStopped() throws Exception {
    try (var hosted = new StandIn();
        var provider = new Provider();
        var one = node("one", hosted, provider);
        var other = node("other", hosted, provider)) {
      for (Gateway node : List.of(one, other)) {
        new Client(node.urls().get("api")).awaitMetric("intake_partitions", 1);
      }
      publish(hosted);
      Client.eventually(() -> assertThat(provider.spans()).hasSize(2));
      hosted.server.calls.clear();
      Client.eventually(() -> assertThat(hosted.server.calls).hasSizeGreaterThan(10));
      assertThat(callers(hosted)).hasSize(1);

      boolean oneFollows = callers(hosted).contains("one");
      (oneFollows ? one : other).close();
      var survivor = new Client((oneFollows ? other : one).urls().get("api"));
      survivor.awaitMetric("intake_partitions", 2);
      publish(hosted);

      Client.eventually(() -> assertThat(provider.spans()).hasSize(4));
      assertThat(survivor.metric("spans_received_total"))
          .as("fetched by the survivor")
          .isEqualTo(2);
    }
  }
}
