package dev.turngate.dialect;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Enriched;
import dev.turngate.testing.TestSpan;
import dev.turngate.turn.Outcome;
import org.junit.jupiter.api.Test;

/** Traps that no recording has. Those that one has are in {@code RecordingsTest}. */
class DialectsTest {
  private static Usage usage(TestSpan... spans) {
    return Enriched.of(spans).summary().usage();
  }

  @Test
  void countsSentAsTextOrDoubles_count() {
    assertThat(
            usage(
                chat(1, 0)
                    .with("gen_ai.usage.prompt_tokens", "12")
                    .with("gen_ai.usage.output_tokens", 3.0)))
        .isEqualTo(new Usage(12, 3, -1, -1, -1));
  }

  @Test
  void cachedAndReasoningTokensReportedApart_areAddedIn() {
    String cached = "gen_ai.usage.cache_read.input_tokens";
    String total = "gen_ai.usage.total_tokens";
    assertThat(usage(chat(1, 0).usage(100, 10).with(cached, 40).with(total, 110)).input())
        .isEqualTo(100);
    assertThat(usage(chat(1, 0).usage(100, 10).with(cached, 40).with(total, 150)).input())
        .isEqualTo(140);
    assertThat(usage(chat(1, 0).usage(3, 10).with(cached, 40)).input()).isEqualTo(43);
    assertThat(
            usage(chat(1, 0).usage(9, 10).with("gen_ai.usage.reasoning_tokens", 4).with(total, 23))
                .output())
        .isEqualTo(14);
  }

  @Test
  void embeddings_areNoGeneration() {
    var embed = span(2, 1, "embeddings").with("gen_ai.operation.name", "embeddings").usage(50, 0);
    assertThat(usage(agent(1, 0, "a"), embed).isKnown()).isFalse();
  }

  @Test
  void responseIdAsConversationId_isNoSession() {
    assertThat(Enriched.of(chat(1, 0).session("resp_0e32")).summary().sessionId())
        .startsWith("sess_");
  }

  @Test
  void error_comesFromStatusThenExceptionThenType() {
    var thrown = chat(1, 0).failed("").event("exception", "exception.message", "quota");
    assertThat(Enriched.of(thrown).summary().error()).isEqualTo("quota");
    assertThat(Enriched.of(chat(1, 0).with("error.type", "timeout")).summary().error())
        .isEqualTo("timeout");
  }

  @Test
  void mcpHandshake_isNoTool() {
    var list = tool(1, 0, "x").with("mcp.method.name", "tools/list");
    assertThat(Enriched.of(list).summary().isAgentWork()).isFalse();
  }

  @Test
  void hostedTotal_losesItsSubagentsTokens() {
    var root =
        agent(1, 0, "a")
            .scope("openai.managed_agents")
            .with("openai.managed_agents.usage.total.input_tokens", 100)
            .with("openai.managed_agents.usage.total.output_tokens", 10);
    var turn = Enriched.of(root, agent(2, 1, "b").scope("openai.managed_agents").usage(30, 3));
    assertThat(turn.get(1, "usage.total_tokens")).isEqualTo(77L);
    assertThat(turn.summary().usage().total()).isEqualTo(110);
  }

  @Test
  void strandsLifetimeTotal_neverCounts() {
    assertThat(
            usage(agent(1, 0, "a").scope("strands.telemetry.tracer").usage(900, 90), chat(2, 1))
                .isKnown())
        .isFalse();
  }

  @Test
  void vercelFiveWithAnthropic_addsTheCache() {
    var call =
        span(1, 0, "ai.generateText.doGenerate")
            .with("ai.operationId", "ai.generateText.doGenerate")
            .with("ai.model.provider", "anthropic.messages")
            .with("ai.usage.promptTokens", 500)
            .with("ai.usage.completionTokens", 7)
            .with(
                "ai.response.providerMetadata",
                """
                {"anthropic":{"usage":{"input_tokens":500,"cache_read_input_tokens":30,
                "cache_creation_input_tokens":20}}}""");
    assertThat(usage(call)).isEqualTo(new Usage(550, 7, 30, 20, -1));
  }

  private static TestSpan adkCall(String response) {
    return span(1, 0, "call_llm").with("gcp.vertex.agent.llm_response", response).usage(10, 5);
  }

  @Test
  void adkThinking_isAddedOnlyWhereTheTotalNeedsIt() {
    String response =
        """
        {"usage_metadata":{"prompt_token_count":10,"candidates_token_count":5,
        "thoughts_token_count":3,"total_token_count":%d}}""";
    assertThat(usage(adkCall(response.formatted(18))).output()).isEqualTo(8);
    assertThat(usage(adkCall(response.formatted(15))).output()).isEqualTo(5);
    assertThat(usage(adkCall("{\"content\":{\"parts\":[{\"te")).output()).isEqualTo(5);
  }

  @Test
  void adkErrorInTheResponse_failsTheCall() {
    assertThat(Enriched.of(adkCall("{\"errorCode\":\"429\"}")).summary().outcome())
        .isEqualTo(Outcome.FAILED);
  }

  @Test
  void adkMergedTools_areNoCall() {
    var merged = tool(1, 0, "(merged tools)").scope("gcp.vertex.agent");
    merged.proto().setName("execute_tool (merged)");
    assertThat(Enriched.of(merged).summary().isAgentWork()).isFalse();
  }
}
