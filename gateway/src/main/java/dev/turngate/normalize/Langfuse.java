package dev.turngate.normalize;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Place.Slot;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Key;
import dev.turngate.route.Subject;
import dev.turngate.score.LangfuseScores;
import dev.turngate.score.ScoreApi;

/**
 * Langfuse. It reads most SDKs' own content, and works out usage anew for some of them unless it is
 * told.
 */
final class Langfuse extends Provider {
  private static final Places CONTENT =
      Places.of(
          "langfuse.observation.input genkit:input ai.prompt.messages ai.prompt ai.toolCall.args gcp.vertex.agent.llm_request mlflow.spanInputs traceloop.entity.input input.value llm.input_messages.",
          "langfuse.observation.output genkit:output ai.response.text ai.response.toolCalls ai.toolCall.result gcp.vertex.agent.llm_response mlflow.spanOutputs traceloop.entity.output output.value llm.output_messages.");

  Langfuse() {
    super(CONTENT, CONTENT);
  }

  @Override
  public ScoreApi scoreApi() {
    return LangfuseScores.API;
  }

  @Override
  public boolean wantsDialogue() {
    return true;
  }

  /**
   * Langfuse's buckets do not overlap, so the input leaves out the cache, and the output the
   * reasoning.
   */
  @Override
  void add(Subject subject) {
    Usage usage = subject.facts().usage();
    if (subject.facts().type() != SpanType.GENERATION || !usage.isKnown()) {
      return;
    }
    ObjectNode buckets =
        Trees.JSON
            .createObjectNode()
            .put(
                "input",
                Math.max(
                    0,
                    usage.input() - Math.max(0, Usage.add(usage.cacheRead(), usage.cacheWrite()))))
            .put("output", Math.max(0, usage.output() - Math.max(0, usage.reasoning())))
            .put("input_cached_tokens", usage.cacheRead())
            .put("input_cache_creation", usage.cacheWrite())
            .put("output_reasoning_tokens", usage.reasoning())
            .put("total", usage.known());
    buckets.removeIf(count -> count.asLong() < 0);
    if (!UsageAttributes.countsMedia(subject.span())) {
      subject.span().add(UsageAttributes.LANGFUSE, buckets.toString());
    }
  }

  /** These keys describe the trace, and leave the top span's own content alone. */
  @Override
  void addDialogue(Subject top, Slot slot, String text) {
    top.span()
        .add(Key.of(slot == Slot.INPUT ? "langfuse.trace.input" : "langfuse.trace.output"), text);
    if (!top.content().mayHave(Slot.INPUT) && !top.content().mayHave(Slot.OUTPUT)) {
      top.span()
          .add(
              Key.of(
                  slot == Slot.INPUT
                      ? "langfuse.observation.input"
                      : "langfuse.observation.output"),
              text);
    }
  }
}
