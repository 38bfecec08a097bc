package dev.turngate.dialect;

import static dev.turngate.dialect.Place.inputEvent;
import static dev.turngate.dialect.Place.outputEvent;

import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import java.util.List;

/** Codex, whose spans are named after its internals. The turn's span stands for the agent. */
final class Codex implements Dialect {
  private static final Key CONVERSATION = Key.of("conversation.id");
  private static final Key THREAD = Key.of("thread.id");
  private static final Key TURN_ID = Key.of("turn.id");
  private static final Key MODEL = Key.of("model");
  private static final Key REASONING = Key.of("codex.usage.reasoning_output_tokens");
  private static final UsageKeys TURN_USAGE = UsageKeys.standard("codex.turn.token_usage.");
  private static final Key EVENT_NAME = Key.of("event.name");
  private static final Key TOOL_NAME = Key.of("tool_name");
  private static final Key TOOL_CALL_ID = Key.of("call_id");
  private static final Key MCP_SERVER = Key.of("mcp_server");
  private static final Key NAMESPACE = Key.of("tool_namespace");
  private static final String SUBAGENT_EVENT = "codex.multi_agent.turn.lifecycle";
  private static final Key SUCCESS = Key.of("success");

  @Override
  public void read(Reading span) {
    if (!span.span().item().envelope().service().startsWith("codex")) {
      return;
    }
    Usage total = TURN_USAGE.read(span);
    Usage call = GenAi.usage(span);
    if (total.isKnown() || span.name().equals("session_task.turn")) {
      span.type(SpanType.AGENT);
      span.usage(total);
      span.session(CONVERSATION);
      span.session(span.utf8(THREAD).text()); // As a number, it is the operating system's thread.
      span.read(Fact.TURN_ID, TURN_ID);
      if (span.span().events().stream()
          .anyMatch(event -> SUBAGENT_EVENT.equals(event.text(EVENT_NAME)))) {
        span.set(Fact.AGENT_ID, span.utf8(THREAD).text());
        span.set(Fact.AGENT_NAME, "subagent");
      }
    } else if (call.isKnown() && span.name().equals("handle_responses")) {
      span.type(SpanType.GENERATION);
      span.coverage(Coverage.END_OF_CALL);
      span.set(Fact.PROVIDER, GenAi.provider(span));
      span.usage(call.withReasoning(span.attributes().count(REASONING)));
    } else {
      readTool(span);
    }
    span.read(Fact.MODEL, MODEL);
  }

  /** A tool call shows as an event on whichever span ran it. */
  private static void readTool(Reading span) {
    for (Attributes event : span.span().events()) {
      if ("codex.tool_result".equals(event.text(EVENT_NAME))) {
        span.type(SpanType.TOOL);
        span.set(Fact.TOOL_NAME, event.text(TOOL_NAME));
        span.set(Fact.TOOL_CALL_ID, event.text(TOOL_CALL_ID));
        span.set(Fact.MCP_SERVER, event.text(MCP_SERVER));
        Mcp.readPrefixedName(span, span.get(Fact.TOOL_NAME));
        Mcp.readPrefixedName(span, event.text(NAMESPACE));
        if ("false".equals(event.text(SUCCESS))) {
          span.fail(null);
        }
      }
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        inputEvent("codex.user_prompt", "user"),
        outputEvent("codex.agent_response"),
        outputEvent("codex.tool_result"));
  }
}
