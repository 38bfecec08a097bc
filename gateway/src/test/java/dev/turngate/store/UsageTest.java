package dev.turngate.store;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Usage reports, and the metadata that they group by. */
class UsageTest {
  @TempDir Path folder;
  TestGateway gateway;
  Client client;

  @BeforeEach
  void start() throws IOException {
    gateway = new TestGateway(folder, "prices: {m: {input: 1000000, cached_input: 0, output: 0}}");
    client = gateway.client();
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  private static TestSpan call(long id, long trace, long input) {
    return chat(id, 1).trace(trace).during(0, 1).with("gen_ai.request.model", "m").usage(input, 1);
  }

  private static TestSpan turnAt(long trace, String instant) {
    long second = Instant.parse(instant).getEpochSecond() - TestSpan.EPOCH_SECONDS;
    return agent(1, 0, "a").trace(trace).during(second, second + 1);
  }

  private JsonNode rows(String query) {
    return client.json("/v1/usage?" + query).get("data");
  }

  private List<String> column(String query, String... names) {
    return rows(query)
        .valueStream()
        .map(
            row ->
                Stream.of(names)
                    .map(name -> row.at("/" + name).asText())
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  @Test
  void everyWayOfNamingTheUser_isOneKey_andReleaseAndEnvironmentComeFromTheResource() {
    var ways =
        List.of(
            agent(1, 0, "a").with("user.id", "ann").with("user_id", "ignored"),
            agent(1, 0, "a").with("enduser.id", "ann"),
            agent(1, 0, "a").with("user_id", "ann"),
            agent(1, 0, "a").with("langfuse.user.id", "ann"),
            agent(1, 0, "a").resource("enduser.id", "ann"),
            span(1, 0, "ai.generateText")
                .with("ai.operationId", "ai.generateText")
                .with("ai.telemetry.metadata.userId", "ann"),
            agent(1, 0, "a")
                .with("traceloop.span.kind", "agent")
                .with("traceloop.association.properties.user_id", "ann"),
            agent(1, 0, "a").with("langsmith.span.kind", "llm").with("user.id", "ann"));
    for (int i = 0; i < ways.size(); i++) {
      client.send(
          ways.get(i)
              .trace(i + 1)
              .resource("service.version", "v" + i % 2)
              .resource(i < 2 ? "deployment.environment.name" : "deployment.environment", "prod"));
    }
    gateway.settle();
    assertThat(column("by=metadata.user.id", "name", "turns")).containsExactly("ann 8");
    assertThat(column("by=metadata.service.version", "name", "turns"))
        .containsExactly("v0 4", "v1 4");
    assertThat(column("by=metadata.deployment.environment", "name", "turns"))
        .containsExactly("prod 8");
    assertThat(column("by=metadata.other", "name", "turns")).containsExactly("null 8");
  }

  @Test
  void rows_addUpByEachGrouping_andTakeTheFiltersOfSearch() {
    gateway.store(
        agent(1, 0, "lead")
            .session("s")
            .with("user.id", "ann")
            .said("refund please", "no")
            .during(0, 10)
            .failed("no"),
        call(2, 1, 5).with("gen_ai.usage.cache_read.input_tokens", 2),
        call(3, 1, 4),
        tool(4, 1, "t")
            .during(1, 3)
            .with("mcp.server.name", "shop")
            .with("mcp.method.name", "tools/call")
            .failed("no"),
        tool(5, 1, "t").during(3, 4),
        agent(1, 0, "lead").trace(2).session("s").with("user.id", "bo").during(0, 2),
        call(2, 2, 1),
        chat(3, 1).trace(2).during(0, 1).with("gen_ai.request.model", "unpriced").usage(1, 1));
    client.score(
        "[{'name': 'thumbs', 'value': 0, 'trace_id': '%032x'}, {'name': 'thumbs', 'value': 1, 'trace_id': '%032x'}]"
            .formatted(1, 2));
    gateway.settle();

    assertThat(
            column(
                "by=agent",
                "name",
                "turns",
                "failed",
                "failure_rate",
                "p50_ms",
                "p99_ms",
                "input_tokens",
                "cached_tokens",
                "total_tokens",
                "cost",
                "cost_partial",
                "cost_sources/0",
                "scores/thumbs"))
        .containsExactly("lead 2 1 0.5 2000.0 10000.0 11 2 15 8.0 true configured 0.5");
    assertThat(column("by=model", "name", "turns", "calls", "cost"))
        .containsExactly("m 2 3 8.0", "unpriced 1 1 null");
    assertThat(column("by=tool", "name", "turns", "failed", "calls", "failure_rate", "p99_ms"))
        .containsExactly("t 1 1 2 0.5 2000.0");
    assertThat(column("by=mcp_server", "name", "calls")).containsExactly("shop 1");
    for (String filter :
        List.of(
            "q=refund",
            "status=failed",
            "tool=t",
            "metadata%5Buser.id%5D=ann",
            "score=thumbs%3C1",
            "score=thumbs&model=m&metadata%5Buser.id%5D=ann")) {
      assertThat(column("by=metadata.user.id&" + filter, "name", "cost"))
          .as(filter)
          .containsExactly("ann 7.0");
      assertThat(
              client
                  .json("/v1/dashboard/search?" + filter)
                  .at("/data/0/turn/turngate/metadata/user.id")
                  .asText())
          .as(filter)
          .isEqualTo("ann");
    }
    assertThat(rows("status=failed&metadata%5Buser.id%5D=bo")).isEmpty();
    assertThat(
            client
                .json("/v1/dashboard/overview?by=metadata.user.id&name=bo")
                .at("/total/cost")
                .asDouble())
        .isEqualTo(1);
  }

  @Test
  void days_areTheCallers_evenWhenTheClocksChange() {
    gateway.store(
        turnAt(1, "2027-03-13T05:00:00Z"),
        turnAt(2, "2027-03-14T04:59:59Z"),
        turnAt(3, "2027-03-15T03:59:59Z"),
        turnAt(4, "2027-03-15T04:00:00Z"),
        turnAt(5, "2027-03-15T18:29:59Z"),
        turnAt(6, "2027-03-15T18:30:00Z"));
    assertThat(column("by=day&time_zone=America/New_York", "name", "turns"))
        .containsExactly("2027-03-13 2", "2027-03-14 1", "2027-03-15 3");
    assertThat(column("by=day&time_zone=%2B05:30&from=2027-03-15&to=2027-03-15", "name", "turns"))
        .containsExactly("2027-03-15 3");

    for (String zone : List.of("America/New_York", "Asia/Kolkata")) {
      for (String range :
          List.of(
              "from=2027-01-20&to=2027-03-20",
              "range_ms=" + Duration.ofDays(60).toMillis() + "&to=2027-03-16")) {
        List<String> bars =
            client
                .json("/v1/dashboard/overview?time_zone=" + zone + "&" + range)
                .get("points")
                .valueStream()
                .filter(point -> point.get("count").asInt() > 0)
                .map(
                    point ->
                        Instant.ofEpochMilli(point.get("from_ms").asLong())
                                .atZone(ZoneId.of(zone))
                                .toLocalDateTime()
                                .toString()
                                .replace("T00:00", " ")
                            + point.get("count"))
                .toList();
        assertThat(bars)
            .as("%s %s", zone, range)
            .isEqualTo(column("by=day&time_zone=" + zone, "name", "turns"));
      }
    }
  }

  @Test
  void pages_hideNoRow_andTheDearestComesFirst() {
    var spans = new ArrayList<TestSpan>();
    for (long trace = 1; trace <= 121; trace++) {
      spans.add(agent(1, 0, "agent" + trace / 2).trace(trace));
      spans.add(call(2, trace, trace == 1 ? 1000 : 1));
    }
    gateway.store(spans.toArray(TestSpan[]::new));
    assertThat(column("limit=1", "name")).containsExactly("agent0");
    assertThat(column("sort=turns&order=asc&limit=1", "name")).containsExactly("agent0");
    assertThat(column("sort=name&order=desc&limit=1", "name")).containsExactly("agent9");
    var names = new ArrayList<String>();
    for (String after = ""; after != null; ) {
      JsonNode page = client.json("/v1/usage?limit=25&after=" + after);
      names.addAll(page.get("data").findValuesAsText("name"));
      assertThat(page.at("/total/turns").asInt()).isEqualTo(121);
      after = page.get("next").textValue();
    }
    assertThat(names).hasSize(61).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "=SUM(A1)|\"'=SUM(A1)\"",
        "` @x`|\"' @x\"",
        "-1|\"'-1\"",
        "a;+b|\"a;'+b\"",
        "a\"b,c|\"a\"\"b,c\"",
        "`\t=1`|\"\\u0009=1\"",
        "ann@x.io|ann@x.io"
      })
  void csv_keepsASendersTextAsText(String user, String cell) {
    gateway.store(agent(1, 0, "a").with("user.id", user).during(0, 1));
    assertThat(
            new String(client.get("/v1/usage?by=metadata.user.id&format=csv").body(), UTF_8)
                .lines()
                .skip(1))
        .containsExactly(cell + ",1,0,1,0,0,1000,1000,1000,,,,,,false");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "by=user",
        "by=metadata.",
        "time_zone=Mars",
        "from=03/02/2027",
        "from=2027-03-02&to=2027-03-01",
        "sort=price",
        "score=a%3Cb",
        "limit=0"
      })
  void mistake_isRefusedByItsName(String query) {
    var reply = client.get("/v1/usage?" + query);
    assertThat(reply.statusCode()).isEqualTo(400);
    assertThat(Client.json(reply).at("/error/param").asText()).isEqualTo(query.split("=", 2)[0]);
  }
}
