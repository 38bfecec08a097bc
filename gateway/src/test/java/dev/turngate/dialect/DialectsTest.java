package dev.turngate.dialect;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Enriched;
import dev.turngate.testing.TestSpan;
import dev.turngate.turn.Outcome;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

  @ParameterizedTest
  @CsvSource({
    "openlit.instrumentation.anthropic, anthropic, 140",
    "openlit.instrumentation.bedrock, aws.bedrock, 140",
    "opentelemetry.instrumentation.ag2, anthropic, 140",
    "opentelemetry.instrumentation.ag2, openai, 100",
    "com.anthropic.sdk.python, anthropic, 100"
  })
  void cachedTokens_areAddedWhereTheSourceLeavesThemOut(String scope, String provider, long input) {
    var call = chat(1, 0).scope(scope).usage(100, 10).with("gen_ai.provider.name", provider);
    assertThat(usage(call.with("gen_ai.usage.cache_read.input_tokens", 40)).input())
        .isEqualTo(input);
  }

  @ParameterizedTest
  @CsvSource({"gemini-2.5-pro, 35", "gpt-4.1, 10"})
  void restOfATotal_isThinkingForGeminiAlone(String model, long output) {
    var call = chat(1, 0).usage(100, 10).with("gen_ai.request.model", model);
    assertThat(usage(call.with("gen_ai.usage.total_tokens", 135)).output()).isEqualTo(output);
  }

  @Test
  void vercelOnBedrock_hasItsCacheWritesInProviderMetadata() {
    var call =
        span(1, 0, "call")
            .with("ai.operationId", "ai.streamText.doStream")
            .with("ai.model.provider", "amazon-bedrock")
            .with("ai.usage.inputTokens", 100)
            .with("ai.usage.outputTokens", 10)
            .with("ai.usage.cachedInputTokens", 40)
            .with(
                "ai.response.providerMetadata",
                "{\"bedrock\":{\"usage\":{\"cacheWriteInputTokens\":7}}}");
    assertThat(usage(call)).isEqualTo(new Usage(147, 10, 40, 7, -1));
  }

  @Test
  void langChain4j_namesItsStepsInSpanNames() {
    var turn =
        Enriched.of(
            span(1, 0, "langchain4j.aiservices.Clerk.chat"),
            span(2, 1, "completion gpt-4.1").with("gen_ai.request.model", "gpt-4.1"),
            span(3, 1, "langchain4j.tools.lookup"));
    assertThat(turn.types()).containsExactly("agent", "generation", "tool");
    assertThat(List.of(turn.get(3, "agent.name"), turn.get(3, "tool.name")))
        .containsExactly("Clerk", "lookup");
  }

  @Test
  void haystackUnderOpenInference_hasItsAgentAndToolsAmongChains() {
    UnaryOperator<TestSpan> chain =
        span ->
            span.scope("openinference.instrumentation.haystack")
                .with("openinference.span.kind", "CHAIN");
    var turn =
        Enriched.of(
            chain.apply(span(1, 0, "Agent.run")),
            chain.apply(
                span(2, 1, "ToolInvoker.run")
                    .with(
                        "output.value",
                        "ToolCallResult(result='x', origin=ToolCall(tool_name='lookup'))")));
    assertThat(turn.types()).containsExactly("agent", "tool");
    assertThat(turn.get(2, "tool.name")).isEqualTo("lookup");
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

  private static TestSpan claude(long id, long parent, String kind) {
    return span(id, parent, "claude_code." + kind);
  }

  private static TestSpan claudeCall(long id, long parent, long uncached) {
    return claude(id, parent, "llm_request")
        .with("input_tokens", uncached)
        .with("cache_read_tokens", 100)
        .with("output_tokens", 1);
  }

  /** Releases differ in which of the tool's two spans the subagent's work hangs from. */
  @ParameterizedTest
  @ValueSource(longs = {3, 4})
  void claudeCodeSubagent_getsItsOwnTokens(long parent) {
    var turn =
        Enriched.of(
            claude(1, 0, "interaction"),
            claudeCall(2, 1, 5),
            claude(3, 1, "tool").with("tool_name", "Agent").with("subagent_type", "Explore"),
            claude(4, 3, "tool.execution").with("success", true),
            claudeCall(5, parent, 200).with("agent_id", "a1"),
            claude(6, parent, "tool")
                .with("tool_name", "mcp__wiki__get_page")
                .with("agent_id", "a1"),
            claude(7, 6, "tool.execution").with("success", false));
    assertThat(turn.types())
        .containsExactly("agent", "generation", "tool", "agent", "generation", "tool", "other");
    assertThat(turn.get(1, "usage.input_tokens")).isEqualTo(105L);
    assertThat(turn.get(4, "usage.input_tokens")).isEqualTo(300L);
    assertThat(turn.get(6, "agent.name")).isEqualTo("Explore");
    assertThat(turn.get(6, "mcp.server_label")).isEqualTo("wiki");
    assertThat(turn.get(6, "status")).isEqualTo("failed");
  }

  @Test
  void codexUsage_countsOnceThoughItIsSentThrice() {
    var turn =
        Enriched.of(
            span(1, 0, "session_task.turn")
                .service("codex_exec")
                .with("thread.id", "thread-1")
                .with("codex.turn.token_usage.input_tokens", 90)
                .with("codex.turn.token_usage.output_tokens", 9),
            span(2, 1, "handle_responses").service("codex_exec"),
            span(3, 1, "handle_responses")
                .service("codex_exec")
                .usage(90, 9)
                .with("codex.usage.reasoning_output_tokens", 4)
                .event("event", "event.name", "codex.sse_event", "input_token_count", "90"),
            span(4, 1, "dispatch")
                .service("codex_exec")
                .event(
                    "event",
                    "event.name",
                    "codex.tool_result",
                    "tool_name",
                    "shell",
                    "success",
                    "false"));
    assertThat(turn.types()).containsExactly("agent", "other", "generation", "tool");
    assertThat(turn.summary().usage()).isEqualTo(new Usage(90, 9, -1, -1, 4));
    assertThat(turn.summary().sessionId()).isEqualTo("thread-1");
    assertThat(turn.get(4, "status")).isEqualTo("failed");
  }

  @Test
  void liveKitAttempts_areNotCalls() {
    var turn =
        Enriched.of(
            Stream.of(
                    span(1, 0, "agent_session").with("lk.agent_label", "host"),
                    span(2, 1, "llm_node").with("gen_ai.request.model", "m"),
                    span(3, 2, "llm_request").usage(8, 2),
                    span(4, 3, "llm_request_run"),
                    span(5, 1, "function_tool").with("lk.function_tool.is_error", true))
                .map(span -> span.scope("livekit-agents"))
                .toList());
    assertThat(turn.types()).containsExactly("agent", "other", "generation", "other", "tool");
    assertThat(turn.get(1, "usage.total_tokens")).isEqualTo(10L);
    assertThat(turn.get(5, "status")).isEqualTo("failed");
  }

  @Test
  void normalisersOperation_yieldsToTheOriginalKind() {
    var turn =
        Enriched.of(
            chat(1, 0),
            agent(2, 1, "x").with("openinference.span.kind", "CHAIN"),
            agent(3, 1, "x").with("traceloop.span.kind", "task"),
            chat(4, 1).with("langsmith.span.kind", "prompt"));
    assertThat(turn.types()).containsExactly("generation", "other", "other", "other");
  }

  @Test
  void logfiresEarlyCopy_isNoSecondCall() {
    var turn =
        Enriched.of(
            tool(1, 0, "t"), chat(2, 1).usage(1, 1).with("logfire.span_type", "pending_span"));
    assertThat(turn.types()).containsExactly("tool", "other");
    assertThat(turn.summary().usage().isKnown()).isFalse();
  }

  @Test
  void oldMastraWithUsageOnItsLoop_countsItOnce() {
    var turn =
        Enriched.of(
            span(1, 0, "agent.a").with("mastra.span.type", "agent_run").with("threadId", "t"),
            span(2, 1, "chat m").with("mastra.span.type", "model_generation").usage(30, 3),
            span(3, 2, "step: 0").with("mastra.span.type", "model_step"),
            span(4, 2, "step: 1").with("mastra.span.type", "model_step"));
    assertThat(turn.types()).containsExactly("agent", "other", "generation", "generation");
    assertThat(turn.get(1, "usage.total_tokens")).isEqualTo(33L);
    assertThat(turn.summary().sessionId()).isEqualTo("t");
  }

  @Test
  void dialectsMixedInOneTrace_makeOneTree() {
    var turn =
        Enriched.of(
            span(1, 0, "plan").with("langfuse.observation.type", "agent").with("user.id", "u1"),
            span(2, 1, "ask").with("openinference.span.kind", "TOOL"),
            span(3, 2, "ai.generateText")
                .with("ai.operationId", "ai.generateText")
                .with("ai.telemetry.metadata.tier", "gold"),
            span(4, 3, "call")
                .with("mlflow.spanType", "\"LLM\"")
                .with("mlflow.chat.tokenUsage", "{\"input_tokens\": 7, \"output_tokens\": 1}"));
    assertThat(turn.types()).containsExactly("agent", "tool", "agent", "generation");
    assertThat(turn.get(3, "parent_agent.id")).isEqualTo("plan");
    assertThat(turn.get(3, "usage.total_tokens")).isEqualTo(8L);
    assertThat(turn.summary().metadata()).isEqualTo(Map.of("user.id", "u1", "tier", "gold"));
  }

  @Test
  void vercelSevensReasoning_joinsItsStandardCounts() {
    var call =
        chat(1, 0)
            .scope("gen_ai")
            .usage(9, 8)
            .with("ai.usage.outputTokenDetails.reasoningTokens", 5);
    assertThat(usage(call)).isEqualTo(new Usage(9, 8, -1, -1, 5));
  }
}
