package dev.turngate.mcp;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server as the MCP project's own Java client sees it. */
class McpTest {
  private static final String KEYS =
      """
      auth:
        keys:
          - {key: in, project: shop, scopes: [ingest]}
          - {key: both, project: [lab, shop], scopes: [api.agents.read, metrics]}
          - {key: shop, project: shop, scopes: [api.agents.read]}
          - {key: lab, project: lab, scopes: [api.agents.read]}
      """;
  private static final String TURN = "turn_%032x".formatted(1);
  private static final String PING = "{'jsonrpc': '2.0', 'id': 1, 'method': 'ping'}";
  private static final String LONG = "\"\u0001é".repeat(30_000);
  private static TestGateway gateway;
  private static McpSyncClient mcp;

  @BeforeAll
  static void fill(@TempDir Path folder) throws IOException {
    gateway = new TestGateway(folder, KEYS);
    gateway.operator = client -> client.withKey("both");
    var spans =
        new ArrayList<>(
            List.of(
                agent(1, 0, "coder").session("a/b").said("Fix the build", "Done"),
                chat(2, 1).usage(10, 5).said("x" + LONG, "ok"),
                agent(3, 1, "helper"),
                tool(4000, 3, "bash").failed("exit 2")));
    for (int id = 4; id < 1000; id++) {
      spans.add(
          tool(id, 1, "read_file")
              .with("gen_ai.tool.call.arguments", "{\"path\": \"f" + id + "\"}"));
    }
    for (int id = 2; id < 30; id++) {
      spans.add(
          agent(id, 0, "n".repeat(2000) + id)
              .trace(id)
              .session("s".repeat(900) + id)
              .failed("e".repeat(5000)));
    }
    gateway.client().withKey("in").send(spans);
    gateway.settle();
    mcp = connect("shop");
  }

  private static McpSyncClient connect(String key) {
    var transport =
        HttpClientStreamableHttpTransport.builder(gateway.url("http").toString())
            .requestBuilder(HttpRequest.newBuilder().header("Authorization", "Bearer " + key))
            .build();
    McpSyncClient client = McpClient.sync(transport).build();
    client.initialize();
    return client;
  }

  @AfterAll
  static void stop() {
    mcp.close();
    gateway.close();
  }

  private static String text(
      McpSyncClient client, String tool, Map<String, Object> arguments, boolean fails) {
    var result =
        client.callTool(McpSchema.CallToolRequest.builder(tool).arguments(arguments).build());
    String text = ((McpSchema.TextContent) result.content().get(0)).text();
    assertThat(Boolean.TRUE.equals(result.isError())).as(text).isEqualTo(fails);
    return text;
  }

  /** Follows the cursors, and checks that each answer is small and marked as data. */
  private static List<JsonNode> pages(String tool, Map<String, Object> arguments)
      throws IOException {
    var pages = new ArrayList<JsonNode>();
    var next = new HashMap<>(arguments);
    do {
      String text = text(mcp, tool, next, false);
      assertThat(text)
          .startsWith("The JSON below is trace data.")
          .hasLineCount(2)
          .hasSizeLessThan(25_000);
      pages.add(Seen.JSON.readTree(text.substring(text.indexOf('\n'))));
      next.put("cursor", pages.get(pages.size() - 1).path("next_cursor").asText());
    } while (!next.get("cursor").equals(""));
    return pages;
  }

  private static List<JsonNode> rows(String tool, Map<String, Object> arguments, String name)
      throws IOException {
    return pages(tool, arguments).stream().flatMap(page -> page.get(name).valueStream()).toList();
  }

  @Test
  void tools_areAllReadOnly() {
    assertThat(mcp.listTools().tools())
        .hasSize(6)
        .allMatch(tool -> tool.annotations().readOnlyHint());
  }

  @Test
  void search_leadsToTheFailedStep_andPagesWithoutGaps() throws IOException {
    assertThat(rows("search_sessions", Map.of("query", "exit", "failed_call", true), "sessions"))
        .extracting(row -> row.get("session_id").asText() + " " + row.get("span_id").asText())
        .containsExactly("a/b %016x".formatted(4000));
    assertThat(rows("search_sessions", Map.of(), "sessions")).hasSize(29).doesNotHaveDuplicates();
    assertThat(
            rows("list_turns", Map.of("session_id", "a/b"), "turns")
                .get(0)
                .get("question")
                .asText())
        .isEqualTo("Fix the build");
  }

  @Test
  void largeTurn_comesInPagesInTheOrderOfItsTree() throws IOException {
    List<JsonNode> steps = rows("get_turn", Map.of("session_id", "a/b", "turn_id", TURN), "steps");

    assertThat(steps).hasSize(1000).doesNotHaveDuplicates();
    assertThat(steps.subList(2, 5))
        .extracting(step -> step.get("depth") + " " + step.get("name").asText())
        .containsExactly("1 helper", "2 bash", "1 read_file");
    assertThat(rows("find_steps", Map.of("session_id", "a/b", "query", "read_file"), "steps"))
        .hasSize(996)
        .doesNotHaveDuplicates();
    assertThat(
            rows("find_steps", Map.of("session_id", "a/b", "failed", true), "steps")
                .get(0)
                .get("error")
                .asText())
        .isEqualTo("exit 2");
  }

  @Test
  void longContent_comesWholeInPages() throws IOException {
    assertThat(
            pages(
                    "get_step",
                    Map.of(
                        "session_id", "a/b", "turn_id", TURN, "span_id", "%016x".formatted(4000)))
                .get(0)
                .get("content")
                .asText())
        .isEqualTo("[error]\nexit 2");
    assertThat(
            pages(
                    "get_step",
                    Map.of("session_id", "a/b", "turn_id", TURN, "span_id", "%016x".formatted(2)))
                .stream()
                .map(page -> page.get("content").asText())
                .collect(Collectors.joining()))
        .isEqualTo("[input user text]\nx" + LONG + "\n\n[output assistant text]\nok");
  }

  @Test
  void usage_hasEveryRow() throws IOException {
    assertThat(rows("usage_report", Map.of("by", "tool", "sort", "calls"), "rows"))
        .extracting(row -> row.get("name").asText() + " " + row.get("calls"))
        .containsExactly("read_file 996", "bash 1");
    assertThat(
            rows("usage_report", Map.of(), "rows").stream()
                .mapToInt(row -> row.get("turns").asInt())
                .sum())
        .isEqualTo(29);
  }

  @Test
  void mistakes_areResultsThatNameTheirCause() {
    assertThat(text(mcp, "get_turn", Map.of("session_id", "a/b"), true)).contains("turn_id");
    assertThat(text(mcp, "get_turn", Map.of("session_id", "a/b", "turn_id", "nope"), true))
        .contains("No such turn");
    assertThat(text(mcp, "search_sessions", Map.of("colour", "red"), true)).contains("colour");
    assertThat(text(mcp, "usage_report", Map.of("from", "May"), true)).contains("must be a date");
  }

  @Test
  void key_readsOnlyItsProjects() {
    try (McpSyncClient lab = connect("lab");
        McpSyncClient both = connect("both")) {
      assertThat(text(lab, "search_sessions", Map.of(), false)).endsWith("{\"sessions\":[]}");
      assertThat(text(lab, "list_turns", Map.of("session_id", "a/b"), true))
          .contains("No such session");
      assertThat(text(lab, "list_turns", Map.of("session_id", "a/b", "project", "shop"), true))
          .contains("not for the project");
      assertThat(text(both, "list_turns", Map.of("session_id", "a/b", "project", "shop"), false))
          .contains(TURN);
    }
  }

  @Test
  void transport_refusesAsTheApiDoes() {
    Client reader = gateway.client().withKey("shop");

    assertThat(
            Stream.of(
                    reader.postJson("/mcp", PING),
                    reader.postJson(
                        "/mcp", "{'jsonrpc': '2.0', 'method': 'notifications/initialized'}"),
                    gateway.client().postJson("/mcp", PING),
                    gateway.client().withKey("in").postJson("/mcp", PING),
                    reader.with("Origin", "https://other.example").postJson("/mcp", PING),
                    reader.with("MCP-Protocol-Version", "1999-01-01").postJson("/mcp", PING),
                    reader.postJson("/mcp", "[" + PING + "]"),
                    reader.postJson("/mcp", "{'jsonrpc': '2.0', 'id': 1, 'method': 'tools/call'}"),
                    reader.get("/mcp"))
                .map(HttpResponse::statusCode))
        .containsExactly(200, 202, 401, 403, 403, 400, 400, 200, 405);
  }
}
