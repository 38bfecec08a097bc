package dev.turngate.store;

import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cost, loops, the critical path, the overview and the agent metrics. The prices are arbitrary. */
class InsightTest {
  private static final String PRICES =
      "prices: {'m*': {input: 100, output: 100}, m1: {input: 2, cached_input: 0.5, output: 10}}\n";
  private static final String OVERVIEW = "/v1/dashboard/overview?range_ms=3600000&by=";

  @TempDir Path folder;
  TestGateway gateway;
  Client client;

  private void start(String settings) throws IOException {
    gateway = new TestGateway(folder, PRICES + settings);
    client = gateway.client();
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  private static TestSpan call(long id, long parent, String model) {
    return span(id, parent, "chat")
        .with("gen_ai.operation.name", "chat")
        .with("gen_ai.request.model", model);
  }

  private static TestSpan lookup(long id, String arguments) {
    return tool(id, 1, "lookup").with("gen_ai.tool.call.arguments", arguments);
  }

  private JsonNode figures() {
    return client.json(session("s")).get("turngate");
  }

  private JsonNode steps() {
    return client.json(session("s") + "/turns/turn_%032x/spans".formatted(1)).get("data");
  }

  @Test
  void cost_pricesCachedInputApart_andSaysWhenItIsPartial() throws IOException {
    start("");
    gateway.store(
        agent(1, 0, "a").session("s"),
        agent(2, 1, "b"),
        call(3, 2, "m1")
            .usage(1_000_000, 100_000)
            .with("gen_ai.usage.cache_read.input_tokens", 400_000L));
    assertThat(figures().get("cost").asDouble()).isEqualTo(2.4);
    assertThat(figures().get("cost_partial").asBoolean()).isFalse();
    assertThat(steps().findValuesAsText("cost")).containsExactly("2.4", "2.4");
    assertThat(client.json(session("s") + "/subagents/b").at("/turngate/cost").asDouble())
        .isEqualTo(2.4);

    gateway.store(
        agent(1, 0, "a").trace(2).session("s"), call(2, 1, "unpriced").trace(2).usage(5, 5));
    assertThat(figures().get("cost").asDouble()).isEqualTo(2.4);
    assertThat(figures().get("cost_partial").asBoolean()).isTrue();
    assertThat(
            client
                .json(session("s") + "/turns/turn_%032x".formatted(2))
                .at("/turngate/cost")
                .isNull())
        .isTrue();
  }

  @Test
  void usageOnAnAgentAlone_isPricedByItsCallsModel() throws IOException {
    start("");
    gateway.store(
        agent(1, 0, "a").session("s").usage(1_000_000, 1_000_000),
        call(2, 1, "m1"),
        call(3, 1, "m1"));
    assertThat(figures().get("cost").asDouble()).isEqualTo(12);
    assertThat(figures().get("cost_partial").asBoolean()).isFalse();
  }

  @Test
  void loop_isThreeEqualCalls_evenWithoutContent() throws IOException {
    start("routes: [{content: drop, to: [sessions]}]");
    gateway.store(
        agent(1, 0, "a").session("s"),
        lookup(2, "x"),
        lookup(3, "x"),
        lookup(4, "y"),
        tool(5, 1, "t"),
        tool(6, 1, "t"),
        tool(7, 1, "t"));
    assertThat(figures().get("loops").asInt()).isZero();
    gateway.store(lookup(8, "x"));
    assertThat(figures().get("loops").asInt()).isEqualTo(1);
    assertThat(steps().findValuesAsText("repeats")).containsExactly("3", "3", "3");
    assertThat(client.json("/v1/dashboard/search?looped=true&tool=lookup").get("data")).hasSize(1);
    assertThat(client.json("/v1/dashboard/search?tool=look").get("data")).isEmpty();
  }

  @Test
  void criticalPath_addsUpToTheTurn_andLeavesOutWhatRanBeside() throws IOException {
    start(
        "routes: [{when: 'turn.tool_time == duration(\"5s\") && turn.model_time == duration(\"4s\") && turn.loops == 0 && turn.cost > 0', to: [sessions]}]");
    gateway.store(
        agent(1, 0, "a").session("s").during(0, 10),
        call(2, 1, "m1").usage(9, 9).during(0, 4),
        tool(3, 1, "slow").during(4, 9),
        tool(4, 1, "quick").during(5, 6),
        span(5, 3, "GET").during(4, 9));
    assertThat(
            steps()
                .valueStream()
                .map(step -> step.path("critical").findValuesAsText("duration_ms").toString()))
        .containsExactly("[1000.0]", "[4000.0]", "[5000.0]", "[]", "[]");
  }

  @Test
  void overview_followsAmendmentsAndDeletions() throws IOException {
    start("");
    gateway.store(
        agent(1, 0, "a").session("s").during(0, 10),
        call(2, 1, "m1").during(0, 2),
        tool(3, 1, "t").during(2, 3).failed("no"),
        agent(1, 0, "b").trace(2).session("other").during(120, 121).failed("no"));
    gateway.store(call(2, 1, "m1").during(0, 2).usage(1_000_000, 100_000));

    JsonNode agents = client.json(OVERVIEW + "agent");
    assertThat(agents.get("points").findValuesAsText("count")).hasSize(60).endsWith("1", "0", "1");
    assertThat(agents.at("/total/failed").asInt()).isEqualTo(1);
    assertThat(agents.at("/total/p99_ms").asDouble()).isBetween(9000.0, 11_000.0);
    assertThat(agents.get("names").findValuesAsText("cost")).containsExactly("3.0", "null");
    assertThat(client.json(OVERVIEW + "agent&name=b").at("/total/count").asInt()).isEqualTo(1);
    assertThat(client.json(OVERVIEW + "model").at("/names/0").toString())
        .contains("\"m1\",\"count\":1,\"failed\":0,\"input_tokens\":1000000");
    assertThat(client.json(OVERVIEW + "tool").at("/total/failed").asInt()).isEqualTo(1);

    client.call("DELETE", session("s"));
    assertThat(client.json(OVERVIEW + "agent").findValuesAsText("name")).containsExactly("b");
    assertThat(client.json(OVERVIEW + "model").get("names")).isEmpty();
  }

  @Test
  void metrics_countBeforeRoutes_andAmendmentsAddTheDifference() throws IOException {
    start("routes: [{when: 'false', to: [sessions]}]");
    gateway.store(agent(1, 0, "a").usage(100, 10), call(2, 1, "m1"), tool(3, 1, "t").failed("no"));
    gateway.store(call(2, 1, "m1").usage(150, 10), tool(3, 1, "t").failed("no"));

    assertThat(
            client.metric(
                "agent_turns_total{agent=\"a\",outcome=\"completed\",project=\"default\"}"))
        .isEqualTo(1);
    assertThat(
            client.metric(
                "agent_tokens_total{agent=\"a\",model=\"m1\",project=\"default\",type=\"input\"}"))
        .isEqualTo(150);
    assertThat(client.metric("agent_cost_total{agent=\"a\",model=\"m1\",project=\"default\"}"))
        .isBetween(0.000399, 0.000401);
    assertThat(
            client.metric(
                "agent_generation_duration_seconds_count{model=\"m1\",project=\"default\"}"))
        .isEqualTo(1);
    assertThat(
            client.metric(
                "agent_tool_errors_total{mcp_server=\"\",project=\"default\",tool=\"t\"}"))
        .isEqualTo(1);
  }

  @Test
  void labels_areCapped_andNothingGoesUncounted() throws IOException {
    start("");
    gateway.store(
        LongStream.rangeClosed(1, 300)
            .mapToObj(n -> agent(1, 0, "agent" + n).trace(n))
            .toArray(TestSpan[]::new));
    assertThat(
            client.metric(
                "agent_turns_total{agent=\"_other\",outcome=\"completed\",project=\"default\"}"))
        .isEqualTo(100);
  }
}
