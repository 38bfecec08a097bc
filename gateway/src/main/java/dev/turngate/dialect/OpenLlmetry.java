package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;
import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import dev.turngate.otlp.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** OpenLLMetry, Traceloop's instrumentations. Their model calls are mostly GenAI ones. */
final class OpenLlmetry implements Dialect {
  static final Key PROPERTIES = Key.of("traceloop.association.properties.");

  private static final Key KIND = Key.of("traceloop.span.kind");
  private static final Key ENTITY = Key.of("traceloop.entity.name");
  private static final Key WORKFLOW = Key.of("traceloop.workflow.name");
  private static final Key REQUEST_TYPE = Key.of("llm.request.type");
  private static final UsageKeys USAGE =
      UsageKeys.standard("gen_ai.usage.")
          .or("llm.usage.reasoning_tokens", "llm.usage.total_tokens");
  private static final Key SESSION = Key.of(PROPERTIES + "session_id");

  @Override
  public void read(Reading span) {
    String kind = span.text(KIND);
    String request = span.text(REQUEST_TYPE);
    if (kind == null && request == null && !span.attributes().has(SESSION)) {
      return;
    }
    span.type(request == null ? type(String.valueOf(kind), span) : typeOfRequest(request));
    span.session(SESSION);
    if (span.is(SpanType.GENERATION)) {
      span.usage(USAGE.read(span));
    } else if (span.is(SpanType.TOOL)) {
      readTool(span);
    } else if (span.is(SpanType.AGENT)) {
      span.read(Fact.AGENT_NAME, ENTITY);
    }
    if (span.is(SpanType.AGENT) || span.span().parentId() == 0) {
      span.attributes().forEachUnder(PROPERTIES, span::metadata);
    }
  }

  private static @Nullable SpanType type(String kind, Reading span) {
    return switch (kind) {
      case "agent" -> SpanType.AGENT;
      case "tool" -> SpanType.TOOL;
      case "task", "workflow" -> typeOfChain(span);
      default -> null;
    };
  }

  /** A graph's run is found by its nodes, and a normaliser calls every task an agent. */
  private static @Nullable SpanType typeOfChain(Reading span) {
    SpanType standard = GenAi.type(span);
    if (standard == SpanType.TOOL || standard == SpanType.GENERATION) {
      return standard; // JavaScript calls its tools tasks.
    }
    span.read(Fact.AGENT_NAME, ENTITY);
    boolean graph = "langgraph".equals(GenAi.provider(span));
    return standard == SpanType.AGENT && "workflow".equals(span.text(KIND)) && !graph
        ? standard
        : SpanType.OTHER;
  }

  private static @Nullable SpanType typeOfRequest(String request) {
    return switch (request) {
      case "chat", "completion", "response" -> SpanType.GENERATION;
      case "embedding", "rerank" -> SpanType.OTHER;
      default -> null;
    };
  }

  private static void readTool(Reading span) {
    span.read(Fact.TOOL_NAME, GenAi.TOOL_NAME, ENTITY);
    String workflow = span.text(WORKFLOW);
    if (workflow != null && workflow.endsWith(".mcp")) {
      span.set(Fact.MCP_SERVER, workflow.substring(0, workflow.length() - ".mcp".length()));
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("traceloop.entity.input"),
        output("traceloop.entity.output"),
        copy("gen_ai.task.input"),
        copy("gen_ai.task.output"));
  }
}
