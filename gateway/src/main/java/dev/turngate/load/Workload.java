package dev.turngate.load;

import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.InstrumentationScope;
import io.opentelemetry.proto.resource.v1.Resource;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.SplittableRandom;
import java.util.StringJoiner;

/**
 * Makes one sender's requests. Each holds a third of each of several turns, children first, so a
 * turn is spread over three. Ids are fresh and text is varied. One thread owns it.
 */
public final class Workload {
  /** How much text the model calls carry. */
  public enum Kind {
    LEAN,
    /** Each call repeats the conversation so far. */
    PROMPTS
  }

  public static final int REQUESTS_PER_TURN = 3;

  /**
   * These are a turn's spans in the order that they end. A, B and R are agents; g and t are a
   * generation and a tool.
   */
  private static final String SHAPE = "gtgAgttgtgBgttgtgtgtgtgR";

  /** Makes requests of 512 spans, as SDKs do by default. */
  public static final int USUAL_TURNS = 64;

  private static final int MESSAGE_CHARS = 780;
  private static final Key SERVICE = Key.of("service.name");
  private static final Key OPERATION = Key.of("gen_ai.operation.name");
  private static final Key SESSION = Key.of("gen_ai.conversation.id");
  private static final Key AGENT = Key.of("gen_ai.agent.name");
  private static final Key INSTRUCTIONS = Key.of("gen_ai.system_instructions");
  private static final Key MODEL = Key.of("gen_ai.request.model");
  private static final Key INPUT_TOKENS = Key.of("gen_ai.usage.input_tokens");
  private static final Key OUTPUT_TOKENS = Key.of("gen_ai.usage.output_tokens");
  private static final Key INPUT = Key.of("gen_ai.input.messages");
  private static final Key OUTPUT = Key.of("gen_ai.output.messages");
  private static final Key TOOL = Key.of("gen_ai.tool.name");
  private static final Key ARGUMENTS = Key.of("gen_ai.tool.call.arguments");
  private static final Key RESULT = Key.of("gen_ai.tool.call.result");
  private static final int ATTRIBUTES = Span.ATTRIBUTES_FIELD_NUMBER;

  private record Turn(TraceId traceId, long firstSpanId, long startNanos, int textAt) {}

  private final Kind kind;
  private final SplittableRandom random = new SplittableRandom();
  private final Turn[] turns;
  private int count;
  private int third;
  private int lastBytes;

  public Workload(Kind kind, int turnsAtOnce) {
    this.kind = kind;
    turns = new Turn[turnsAtOnce];
    count = turnsAtOnce;
  }

  /** Returns how many spans the latest request had. */
  int spansPerRequest() {
    return count * SHAPE.length() / REQUESTS_PER_TURN;
  }

  boolean isBetweenTurns() {
    return third == 0;
  }

  /**
   * Makes the next requests a sixteenth of their full size, or full again. Call it between turns.
   */
  void beSmall(boolean small) {
    count = small ? Math.max(1, turns.length / 16) : turns.length;
  }

  public Slice next() {
    var out = new ProtoWriter(lastBytes);
    long resourceSpans =
        out.begin(ExportTraceServiceRequest.RESOURCE_SPANS_FIELD_NUMBER, lastBytes);
    long resource = out.begin(ResourceSpans.RESOURCE_FIELD_NUMBER);
    Attributes.write(out, Resource.ATTRIBUTES_FIELD_NUMBER, SERVICE, "load");
    out.end(resource);
    long scopeSpans = out.begin(ResourceSpans.SCOPE_SPANS_FIELD_NUMBER, lastBytes);
    long scope = out.begin(ScopeSpans.SCOPE_FIELD_NUMBER);
    out.text(InstrumentationScope.NAME_FIELD_NUMBER, "load").end(scope);
    int each = SHAPE.length() / REQUESTS_PER_TURN;
    for (int index = third * each; index < (third + 1) * each; index++) {
      for (int i = 0; i < count; i++) {
        turns[i] = index == 0 ? newTurn() : turns[i];
        span(out, turns[i], index);
      }
    }
    out.end(scopeSpans);
    out.end(resourceSpans);
    third = (third + 1) % REQUESTS_PER_TURN;
    lastBytes = out.size();
    return out.slice();
  }

  private Turn newTurn() {
    return new Turn(
        new TraceId(random.nextLong(), random.nextLong()),
        random.nextLong(),
        System.currentTimeMillis() * 1_000_000,
        random.nextInt(Prose.TEXT.length() - 100_000));
  }

  private void span(ProtoWriter out, Turn turn, int index) {
    long begun = out.begin(ScopeSpans.SPANS_FIELD_NUMBER, 200);
    char role = SHAPE.charAt(index);
    out.bytes(Span.TRACE_ID_FIELD_NUMBER, turn.traceId().bytes());
    out.bytes(Span.SPAN_ID_FIELD_NUMBER, spanId(turn, index));
    if (role != 'R') {
      char parent =
          index < SHAPE.indexOf('A') ? 'A' : role != 'A' && index < SHAPE.indexOf('B') ? 'B' : 'R';
      out.bytes(Span.PARENT_SPAN_ID_FIELD_NUMBER, spanId(turn, SHAPE.indexOf(parent)));
    }
    long end = turn.startNanos() + (index + 1) * 100_000_000L + random.nextInt(1_000_000);
    long start = Character.isUpperCase(role) ? turn.startNanos() : end - 90_000_000;
    out.fixed64(Span.START_TIME_UNIX_NANO_FIELD_NUMBER, start);
    out.fixed64(Span.END_TIME_UNIX_NANO_FIELD_NUMBER, end);
    switch (role) {
      case 'g' -> generation(out, turn, index);
      case 't' -> tool(out, index);
      default -> agent(out, turn, role);
    }
    out.end(begun);
  }

  private void generation(ProtoWriter out, Turn turn, int index) {
    name(out, "chat", "model-1");
    Attributes.write(out, ATTRIBUTES, MODEL, "model-1");
    Attributes.write(out, ATTRIBUTES, INPUT_TOKENS, random.nextLong(100, 20_000));
    Attributes.write(out, ATTRIBUTES, OUTPUT_TOKENS, random.nextLong(10, 1000));
    int at = turn.textAt();
    if (kind == Kind.LEAN) {
      Attributes.write(out, ATTRIBUTES, INPUT, "[" + message("user", at, 30) + "]");
      Attributes.write(
          out, ATTRIBUTES, OUTPUT, "[" + message("assistant", at + 30 + index, 20) + "]");
      return;
    }
    var history =
        new StringJoiner(",", "[", "]")
            .add(message("system", at, 1700))
            .add(message("user", at + 1700, 200));
    at += 1900;
    for (int step = 0; step < index; step++, at += MESSAGE_CHARS) {
      history.add(message(step % 2 == 0 ? "assistant" : "tool", at, MESSAGE_CHARS));
    }
    Attributes.write(out, ATTRIBUTES, INPUT, history.toString());
    Attributes.write(out, ATTRIBUTES, OUTPUT, "[" + message("assistant", at, MESSAGE_CHARS) + "]");
  }

  private static String message(String role, int from, int chars) {
    return Prose.message(role, Prose.TEXT.substring(from, from + chars));
  }

  private void tool(ProtoWriter out, int index) {
    String tool = "tool_" + index % 5;
    name(out, "execute_tool", tool);
    Attributes.write(out, ATTRIBUTES, TOOL, tool);
    Attributes.write(out, ATTRIBUTES, ARGUMENTS, "{\"query\":\"" + text(60) + "\"}");
    Attributes.write(out, ATTRIBUTES, RESULT, text(kind == Kind.LEAN ? 120 : 400));
  }

  private void agent(ProtoWriter out, Turn turn, char role) {
    name(out, "invoke_agent", "agent_" + role);
    Attributes.write(out, ATTRIBUTES, AGENT, "agent_" + role);
    Attributes.write(out, ATTRIBUTES, INSTRUCTIONS, text(180));
    Attributes.write(out, ATTRIBUTES, SESSION, "sess_" + Long.toHexString(turn.firstSpanId()));
  }

  private static void name(ProtoWriter out, String operation, String subject) {
    out.text(Span.NAME_FIELD_NUMBER, operation + " " + subject);
    Attributes.write(out, ATTRIBUTES, OPERATION, operation);
  }

  private String text(int chars) {
    return Prose.any(chars, random);
  }

  private static Slice spanId(Turn turn, int index) {
    return SpanId.bytes((turn.firstSpanId() + index) * 0x9E3779B97F4A7C15L);
  }
}
