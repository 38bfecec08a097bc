package dev.turngate.turn;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Enriched;
import dev.turngate.testing.TestSpan;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TurnTest {
  @Test
  void subagent_namesItsParentAndRoot_throughAnySpansBetween() {
    var turn =
        Enriched.of(
            agent(1, 0, "lead").with("gen_ai.agent.id", "agent_1").session("s"),
            chat(2, 1).usage(100, 10),
            tool(3, 1, "ask"),
            span(4, 3, "POST"),
            agent(5, 4, "helper").session("made up"),
            chat(6, 5).usage(20, 2));
    assertThat(turn.spans().get(5L).attributes())
        .containsAllEntriesOf(
            Map.of(
                "turngate.agent.type", "subagent",
                "turngate.agent.id", "helper",
                "turngate.root_agent.id", "agent_1",
                "turngate.parent_agent.id", "agent_1",
                "turngate.parent_agent.span_id", "0000000000000001",
                "turngate.session.id", "s",
                "turngate.turn.id", "turn_00000000000000000000000000000001",
                "turngate.usage.total_tokens", 22L));
    assertThat(turn.get(1, "usage.total_tokens")).isEqualTo(110L);
    assertThat(turn.get(6, "agent.span_id")).isEqualTo("0000000000000005");
    assertThat(turn.summary().usage().total()).isEqualTo(132);
  }

  @Test
  void agentWithoutAName_takesTheServices() {
    var turn = Enriched.of(agent(1, 0, "").with("gen_ai.agent.id", "agent"));
    assertThat(turn.get(1, "agent.id")).isEqualTo("shop");
    assertThat(turn.get(1, "agent.name")).isNull();
  }

  @Test
  void agentsTotal_countsOnlyWhenItsCallsHaveNone() {
    assertThat(
            Enriched.of(agent(1, 0, "a").usage(70, 7), chat(2, 1).usage(50, 5))
                .summary()
                .usage()
                .total())
        .isEqualTo(55);
    assertThat(Enriched.of(agent(1, 0, "a").usage(70, 7), chat(2, 1)).summary().usage().total())
        .isEqualTo(77);
  }

  @Test
  void zeroUsage_isUnknown() {
    var turn = Enriched.of(agent(1, 0, "a").usage(0, 0), chat(2, 1).usage(0, 0));
    assertThat(turn.summary().usage().isKnown()).isFalse();
    assertThat(turn.get(1, "usage.input_tokens")).isNull();
  }

  @Test
  void oneCallUnderThreeInstrumentations_countsOnce_withTheFullestUsage() {
    var turn =
        Enriched.of(agent(1, 0, "a"), chat(2, 1).usage(50, 9), chat(3, 2).usage(50, 5), chat(4, 3));
    assertThat(turn.types()).containsExactly("agent", "other", "other", "generation");
    assertThat(turn.summary().usage().total()).isEqualTo(59);
  }

  @Test
  void attemptsUnderOneWrapper_areEachACall() {
    var turn =
        Enriched.of(
            chat(1, 0).usage(30, 3),
            chat(2, 1).usage(10, 1).failed("busy"),
            chat(3, 1).usage(20, 2));
    assertThat(turn.types()).containsExactly("other", "generation", "generation");
    assertThat(turn.summary().usage().total()).isEqualTo(33);
    assertThat(turn.summary().outcome()).isEqualTo(Outcome.COMPLETED);
  }

  @Test
  void callBelowAToolOrAfterItsParentsEnd_isAnotherCall() {
    var turn =
        Enriched.of(
            chat(1, 0).usage(1, 1).during(0, 5),
            tool(2, 1, "t"),
            chat(3, 2).usage(10, 10),
            chat(4, 1).usage(100, 100).during(6, 7));
    assertThat(turn.summary().usage().total()).isEqualTo(222);
  }

  @Test
  void frameworkClientAndServerSpans_areOneMcpCall() {
    var turn =
        Enriched.of(
            tool(1, 0, "notion_fetch"),
            mcp(2, 1, "fetch"),
            mcp(3, 2, "fetch").remote().with("mcp.server.name", "notion").failed("gone"));
    assertThat(turn.types()).containsExactly("tool", "other", "other");
    assertThat(turn.get(1, "tool.type")).isEqualTo("mcp_call");
    assertThat(turn.get(1, "mcp.server_label")).isEqualTo("notion");
    assertThat(turn.get(1, "status")).isEqualTo("failed");
  }

  @Test
  void toolThatCallsAnother_isTwoCalls() {
    var turn = Enriched.of(tool(1, 0, "research"), mcp(2, 1, "search"));
    assertThat(turn.types()).containsExactly("tool", "tool");
    assertThat(turn.get(1, "tool.type")).isEqualTo("function");
  }

  private static TestSpan mcp(long id, long parent, String tool) {
    return span(id, parent, "tools/call " + tool).with("mcp.method.name", "tools/call");
  }

  @Test
  void remoteAgentReportedByBothSides_isOneAgent() {
    var turn =
        Enriched.of(
            agent(1, 0, "a").usage(5, 5), agent(2, 1, "a").remote(), chat(3, 2).usage(5, 5));
    assertThat(turn.types()).containsExactly("agent", "other", "generation");
    assertThat(turn.get(1, "usage.total_tokens")).isEqualTo(10L);
  }

  @Test
  void outcome_followsTheLastRootAndItsLastGeneration() {
    assertThat(outcome(agent(1, 0, "a"), tool(2, 1, "t").failed("x"))).isEqualTo(Outcome.COMPLETED);
    assertThat(outcome(agent(1, 0, "a"), chat(2, 1).failed("x"), chat(3, 1)))
        .isEqualTo(Outcome.COMPLETED);
    assertThat(outcome(agent(1, 0, "a"), chat(2, 1), chat(3, 1).failed("x")))
        .isEqualTo(Outcome.FAILED);
    assertThat(outcome(agent(1, 0, "a"), agent(2, 1, "b").failed("x")))
        .isEqualTo(Outcome.COMPLETED);
    assertThat(outcome(agent(1, 0, "a").failed("x"), agent(2, 0, "b")))
        .isEqualTo(Outcome.COMPLETED);
    assertThat(outcome(agent(1, 0, "a"), agent(2, 0, "b").failed("x"))).isEqualTo(Outcome.FAILED);
    assertThat(outcome(chat(2, 9).failed("x"))).isEqualTo(Outcome.FAILED);
    assertThat(outcome(chat(2, 9))).isEqualTo(Outcome.INCOMPLETE);
    assertThat(outcome(chat(2, 9).remote())).isEqualTo(Outcome.COMPLETED);
  }

  private static Outcome outcome(TestSpan... spans) {
    return Enriched.of(spans).summary().outcome();
  }

  @Test
  void whole_needsATopAndEveryOtherParent() {
    assertThat(Enriched.of(span(1, 0, "GET")).whole()).isTrue();
    assertThat(Enriched.of(span(1, 9, "GET").remote(), agent(2, 1, "a")).whole()).isTrue();
    assertThat(Enriched.of(mcp(1, 9, "fetch").remote()).whole()).isFalse();
    assertThat(Enriched.of(agent(1, 9, "a")).whole()).isFalse();
    assertThat(Enriched.of(agent(1, 0, "a"), chat(3, 2)).whole()).isFalse();
  }

  @Test
  void selfParentsAndCycles_stayVisibleAndCounted() {
    var turn =
        Enriched.of(
            agent(1, 1, "self"),
            chat(2, 1).usage(1, 1),
            agent(3, 4, "x"),
            agent(4, 3, "y"),
            chat(5, 4).usage(2, 2));
    assertThat(turn.types()).containsExactly("agent", "generation", "agent", "agent", "generation");
    assertThat(turn.summary().usage().total()).isEqualTo(6);
    assertThat(turn.summary().outcome())
        .as("its own parent is a root")
        .isEqualTo(Outcome.COMPLETED);
    assertThat(turn.whole()).isFalse();
    assertThat(Enriched.of(agent(3, 4, "x"), agent(4, 3, "y")).summary().outcome())
        .isEqualTo(Outcome.INCOMPLETE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      asyncio.exceptions.CancelledError|CANCELLED
      AbortError: This operation was aborted|CANCELLED
      This operation was aborted|CANCELLED
      GraphInterrupt((Interrupt(value='Approve?'),))|CANCELLED
      GeneratorExit()|COMPLETED
      ParentCommand(Command(graph='__parent__'))|COMPLETED
      The operation was aborted due to timeout|FAILED
      CancelledErrorHandler broke|FAILED
      GraphInterrupt is not JSON serializable|FAILED
      ValueError: order was not CancelledError|FAILED
      """)
  void whatTheRootThrew_decidesTheOutcome(String thrown, Outcome outcome) {
    var turn = Enriched.of(agent(1, 0, "a").failed(thrown), chat(2, 1));
    assertThat(turn.summary().outcome()).isEqualTo(outcome);
    assertThat(turn.summary().figures().get(Figure.ERRORS))
        .isEqualTo(outcome == Outcome.FAILED ? 1 : 0);
  }

  @Test
  void cancellationUnderATimeout_isAFailure() {
    var turn =
        Enriched.of(
            span(1, 0, "POST /chat").failed("TimeoutError"),
            agent(2, 1, "a").failed("CancelledError"));
    assertThat(turn.summary().outcome()).isEqualTo(Outcome.FAILED);
  }

  @Test
  void exceptionsType_countsBeforeItsMessage() {
    var turn =
        Enriched.of(
            agent(1, 0, "a")
                .failed("This operation was aborted")
                .with("error.type", "TimeoutError"));
    assertThat(turn.summary().outcome()).isEqualTo(Outcome.FAILED);
  }

  @Test
  void failedWorkflow_failsItsTurn() {
    var workflow =
        span(1, 0, "flow").with("gen_ai.operation.name", "invoke_workflow").failed("no next step");
    var turn = Enriched.of(workflow, agent(2, 1, "a"), chat(3, 2));
    assertThat(turn.summary().outcome()).isEqualTo(Outcome.FAILED);
    assertThat(turn.summary().error()).isEqualTo("no next step");
  }

  @Test
  void oneResponseUnderTwoSpanIds_isOneCall() {
    String id = "chatcmpl-0123456789";
    var turn =
        Enriched.of(
            agent(1, 0, "a"),
            chat(2, 1).usage(5, 1).with("gen_ai.response.id", id),
            chat(3, 1).usage(5, 1).with("gen_ai.response.id", id));
    assertThat(turn.summary().usage().total()).isEqualTo(6);
  }

  @Test
  void chainOfTenThousandAgents_hasOneRoot() {
    var turn =
        Enriched.of(
            LongStream.rangeClosed(1, 10_000)
                .mapToObj(i -> agent(i, i - 1, "a" + i).usage(1, 1))
                .toList());
    assertThat(turn.get(10_000, "root_agent.id")).isEqualTo("a1");
    assertThat(turn.get(10_000, "parent_agent.id")).isEqualTo("a9999");
    assertThat(turn.summary().usage().total()).isEqualTo(20_000);
  }

  @Test
  void earlierEnrichment_isReplaced_butItsIdsCount() {
    var turn =
        Enriched.of(
            agent(1, 0, "a")
                .with("turngate.session.id", "upstream")
                .with("turngate.turn.id", "turn_7")
                .with("turngate.source.span_id", "span_abc")
                .with("turngate.usage.total_tokens", 999)
                .with("turngate.span.type", "tool"));
    assertThat(turn.summary().sessionId()).isEqualTo("upstream");
    assertThat(turn.get(1, "turn.id")).isEqualTo("turn_7");
    assertThat(turn.get(1, "source.span_id")).isEqualTo("span_abc");
    assertThat(turn.get(1, "usage.total_tokens")).isNull();
    assertThat(turn.types()).containsExactly("agent");
  }

  @Test
  void traceWithoutAgentWork_isLeftAsSent() {
    TestSpan sent = span(1, 0, "GET").with("session.id", "web");
    assertThat(Enriched.of(sent).spans().get(1L).span()).isEqualTo(sent.proto().build());
  }

  @Test
  void idsThatDifferOnlyPastTheLimit_stayApart() {
    String one = Enriched.of(agent(1, 0, "a").session("x".repeat(9000) + 1)).summary().sessionId();
    String other =
        Enriched.of(agent(1, 0, "a").session("x".repeat(9000) + 2)).summary().sessionId();
    assertThat(one).hasSize(512).isNotEqualTo(other);
  }

  @Test
  void callsTwoWrappersDown_countOnce() {
    var turn =
        Enriched.of(
            chat(1, 0).usage(90, 10),
            chat(2, 1),
            chat(3, 1),
            chat(4, 2).usage(54, 6),
            chat(5, 3).usage(36, 4));
    assertThat(turn.types()).containsExactly("other", "other", "other", "generation", "generation");
    assertThat(turn.summary().usage().total()).isEqualTo(100);
  }

  @Test
  void oneCallReportedSideBySide_countsOnce_butEqualCallsDoNot() {
    TestSpan lead = agent(1, 0, "a");
    TestSpan call = chat(2, 1).usage(50, 5).during(2, 6);
    assertThat(total(lead, call, chat(3, 1).usage(50, 5).during(3, 5).scope("client")))
        .isEqualTo(55);
    assertThat(total(lead, call, chat(3, 1).usage(50, 5).during(3, 5))).isEqualTo(110);
    assertThat(total(lead, call, chat(3, 1).usage(50, 5).during(6, 9).scope("client")))
        .isEqualTo(110);
    assertThat(total(lead, call, chat(3, 1).usage(50, 6).during(3, 5).scope("client")))
        .isEqualTo(111);
  }

  private static long total(TestSpan... spans) {
    return Enriched.of(spans).summary().usage().total();
  }
}
