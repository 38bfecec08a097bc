package dev.turngate.dialect;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.config.ConfigFile;
import dev.turngate.testing.Enriched;
import dev.turngate.testing.TestSpan;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConventionsTest {
  private static Enriched under(String conventions, TestSpan... spans) {
    return Enriched.of(
        ConfigFile.parse("conventions: " + conventions, Map.of()).conventions(), List.of(spans));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[app.chat, default] | mine",
        "[default, app.chat] | made-up",
        "[app.absent, app.chat] | mine",
        "[app.absent] | sess_00000000000000000000000000000001"
      })
  void sessionKeys_areTriedInOrder_acrossTheWholeTrace(String keys, String session) {
    var turn =
        under(
            "{session_keys: " + keys + "}",
            agent(1, 0, "a").session("made-up"),
            chat(2, 1).with("app.chat", "mine"));
    assertThat(turn.summary().sessionId()).isEqualTo(session);
  }

  @Test
  void metadata_isWhatIsListed_withTheTopmostValue() {
    TestSpan root =
        agent(1, 0, "a").with("user.id", "u").with("tenant", 7).with("app.meta.plan", "gold");
    TestSpan child = chat(2, 1).with("tenant", 8).with("app.meta.region", "eu");
    assertThat(under("{metadata: [tenant, app.meta.*]}", root, child).summary().metadata())
        .isEqualTo(Map.of("tenant", "7", "plan", "gold", "region", "eu"));
    assertThat(under("{metadata: [tenant, default]}", root).summary().metadata())
        .containsOnlyKeys("tenant", "user.id");
    assertThat(under("{metadata: []}", root).summary().metadata()).isEmpty();
  }

  @Test
  void typeRules_comeBeforeTheDialects_andTheFirstCounts() {
    var turn =
        under(
            """
            {span_types: [{name: "plan *", type: agent}, {attribute: app.kind, value: "llm*", type: generation},
                          {attribute: app.kind, type: tool}, {name: execute_tool, type: other}]}""",
            span(1, 0, "plan trip"),
            span(2, 1, "think").with("app.kind", "llm-call").usage(4, 2),
            span(3, 1, "search").with("app.kind", "io"),
            tool(4, 1, "log"));
    assertThat(turn.types()).containsExactly("agent", "generation", "tool", "other");
    assertThat(turn.get(1, "agent.name")).isEqualTo("plan trip");
    assertThat(turn.get(1, "usage.total_tokens")).isEqualTo(6L);
    assertThat(turn.get(3, "tool.name")).isEqualTo("search");
  }

  @Test
  void serverRules_labelToolsThatSendNoLabel() {
    var turn =
        under(
            "{mcp_servers: [{tool: 'notion_*', label: notion}, {address: 'localhost:8931', label: browser}]}",
            tool(1, 0, "notion_fetch"),
            tool(2, 0, "click").with("server.address", "localhost").with("server.port", 8931),
            tool(3, 0, "notion_fetch").with("mcp.server.name", "sent"),
            tool(4, 0, "my_notion_fetch"));
    assertThat(List.of(1L, 2L, 3L, 4L).stream().map(id -> turn.get(id, "mcp.server_label")))
        .containsExactly("notion", "browser", "sent", null);
    assertThat(turn.get(1, "tool.type")).isEqualTo("mcp_call");
  }

  @ParameterizedTest
  @CsvSource({
    "a*c,abc,true",
    "a*c,ac,true",
    "a*a,a,false",
    "*b*,abc,true",
    "*b*b,ab,false",
    "a,ab,false",
    "a.c,abc,false"
  })
  void globs_matchWholeText(String pattern, String text, boolean matches) {
    assertThat(Glob.of(pattern).matches(text)).isEqualTo(matches);
  }
}
