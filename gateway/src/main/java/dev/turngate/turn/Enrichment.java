package dev.turngate.turn;

import dev.turngate.content.Prompt;
import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.ParentLink;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds a turn's {@code turngate.*} attributes to its spans, by appending to their bytes. */
public final class Enrichment {
  /** Every attribute that the gateway adds starts with this. */
  public static final Key PREFIX = Key.of("turngate.");

  private static final Key AGENT_ID = key("agent.id");
  private static final Key AGENT_SPAN_ID = key("agent.span_id");
  private static final Key AGENT_TYPE = key("agent.type");
  private static final Key ROOT_AGENT_ID = key("root_agent.id");
  private static final Key PARENT_AGENT_ID = key("parent_agent.id");
  private static final Key PARENT_AGENT_SPAN_ID = key("parent_agent.span_id");
  private static final Key INPUT_TOKENS = key("usage.input_tokens");
  private static final Key OUTPUT_TOKENS = key("usage.output_tokens");
  private static final Key TOTAL_TOKENS = key("usage.total_tokens");
  private static final Key TOOL_NAME = key("tool.name");
  private static final Key COST = key("cost");
  private static final Key PROJECT = key("project");
  private static final Key LATE = key("late");
  private static final int FIELD = Span.ATTRIBUTES_FIELD_NUMBER;
  private static final int USUAL_OWN_BYTES = 200;

  private static final Map<SpanType, Slice> TYPES =
      encoded(SpanType.class, Enriched.SPAN_TYPE, SpanType::label);
  private static final Map<Outcome, Slice> OUTCOMES =
      encoded(Outcome.class, Enriched.STATUS, Outcome::label);

  /** The attributes that give a span's place in its turn, and hold nothing that a sender wrote. */
  private static final Set<String> STRUCTURAL =
      Stream.of(
              Enriched.SPAN_TYPE,
              Enriched.STATUS,
              Enriched.SHARES_PARENT,
              AGENT_TYPE,
              AGENT_SPAN_ID,
              PARENT_AGENT_SPAN_ID,
              LATE,
              PROJECT,
              Prompt.OMITTED_MESSAGES,
              Prompt.OMITTED_INSTRUCTIONS)
          .map(Key::toString)
          .collect(Collectors.toSet());

  private final boolean agentWork;
  private final boolean knowsRoot;
  private final Map<Long, Step> steps;
  private final Slice ofTurn;
  private final Map<Step, Slice> ofAgents = new HashMap<>();

  Enrichment(
      String project,
      Summary summary,
      Map<Long, Step> steps,
      boolean knowsRoot,
      boolean knowsSession) {
    this.knowsRoot = knowsRoot;
    agentWork = summary.isAgentWork();
    this.steps = steps;
    var out = new ProtoWriter(USUAL_OWN_BYTES);
    write(out, Enriched.SESSION_ID, knowsSession ? summary.sessionId() : null);
    write(out, Enriched.TURN_ID, summary.turnId());
    write(out, PROJECT, project);
    ofTurn = out.slice();
  }

  private static <E extends Enum<E>> Map<E, Slice> encoded(
      Class<E> type, Key key, Function<E, String> label) {
    Map<E, Slice> all = new EnumMap<>(type);
    for (E each : type.getEnumConstants()) {
      var out = new ProtoWriter(0);
      write(out, key, label.apply(each));
      all.put(each, out.slice());
    }
    return all;
  }

  /** Whether the gateway fills the attribute from other attributes, of this span or of another. */
  public static boolean isDerived(String attribute) {
    return attribute.startsWith(PREFIX.toString()) && !STRUCTURAL.contains(attribute);
  }

  private static Key key(String name) {
    return Key.of(PREFIX + name);
  }

  /** Replaces what an earlier enrichment added. A trace with no agent work is left as it is. */
  public Item apply(Item span, long spanId) {
    if (!agentWork) {
      return span;
    }
    var out = new ProtoWriter(span.bytes().length() + 2 * USUAL_OWN_BYTES);
    write(out.raw(strip(span).bytes()), spanId, false);
    return new Item(span.envelope(), out.slice());
  }

  /** Returns the span without what an earlier enrichment added, if this one replaces that. */
  public Item strip(Item span) {
    return agentWork ? span.without(PREFIX) : span;
  }

  /**
   * Enriches a {@linkplain #strip stripped} span straight into a request. {@code more} writes
   * further attributes.
   */
  public void append(
      Item span, long spanId, boolean late, RequestWriter request, Consumer<ProtoWriter> more) {
    if (agentWork) {
      request.add(
          span,
          out -> {
            write(out, spanId, late);
            more.accept(out);
          });
    } else {
      request.add(span, more);
    }
  }

  private void write(ProtoWriter out, long spanId, boolean late) {
    Step step = Objects.requireNonNull(steps.get(spanId));
    out.raw(ofTurn);
    if (step.agent != null) {
      out.raw(ofAgents.computeIfAbsent(step.agent, this::shared));
    }
    out.raw(Objects.requireNonNull(TYPES.get(step.type)));
    write(out, Enriched.SOURCE_SPAN_ID, step.facts.get(Fact.SOURCE_SPAN_ID));
    if (step.type != SpanType.OTHER) {
      out.raw(Objects.requireNonNull(OUTCOMES.get(step.outcome())));
    }
    if (step.type == SpanType.AGENT) {
      writeAgent(out, step);
    } else if (step.type == SpanType.TOOL) {
      writeTool(out, step);
    }
    Double cost =
        step.type == SpanType.AGENT || step.type == SpanType.GENERATION
            ? step.cost().amount()
            : null;
    if (cost != null) {
      Attributes.write(out, FIELD, COST, cost.doubleValue());
    }
    if (step.facts.parentLink() == ParentLink.SHARED) {
      Attributes.write(out, FIELD, Enriched.SHARES_PARENT, true);
    }
    if (late) {
      Attributes.write(out, FIELD, LATE, true);
    }
  }

  /** What an agent has in common with all that belongs to it. */
  private Slice shared(Step agent) {
    var out = new ProtoWriter(USUAL_OWN_BYTES);
    write(out, AGENT_ID, agent.agentId());
    write(out, Enriched.AGENT_NAME, agent.get(Fact.AGENT_NAME));
    write(out, AGENT_SPAN_ID, SpanId.hex(agent.facts.spanId()));
    write(out, ROOT_AGENT_ID, knowsRoot ? Objects.requireNonNull(agent.root).agentId() : null);
    return out.slice();
  }

  private void writeAgent(ProtoWriter out, Step agent) {
    Step parent = agent.parentAgent();
    write(out, AGENT_TYPE, parent != null ? "subagent" : knowsRoot ? "root" : null);
    if (parent != null) {
      write(out, PARENT_AGENT_ID, parent.agentId());
      write(out, PARENT_AGENT_SPAN_ID, SpanId.hex(parent.facts.spanId()));
    }
    Attributes.write(out, FIELD, INPUT_TOKENS, agent.own.input());
    Attributes.write(out, FIELD, OUTPUT_TOKENS, agent.own.output());
    Attributes.write(out, FIELD, TOTAL_TOKENS, agent.own.total());
  }

  private static void writeTool(ProtoWriter out, Step tool) {
    write(out, TOOL_NAME, tool.get(Fact.TOOL_NAME));
    write(out, Enriched.TOOL_TYPE, tool.toolType());
    write(out, Enriched.MCP_SERVER, tool.get(Fact.MCP_SERVER));
  }

  private static void write(ProtoWriter out, Key key, @Nullable String value) {
    Attributes.write(out, FIELD, key, value);
  }
}
