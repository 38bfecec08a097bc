package dev.turngate.normalize;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Place.Slot;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Key;
import dev.turngate.route.Subject;

/**
 * MLflow Tracing. Its list of traces and its sessions show the inputs and outputs of each top span.
 */
final class Mlflow extends Provider {
  private static final Places CONTENT =
      Places.of("mlflow.spanInputs input.value", "mlflow.spanOutputs output.value");

  Mlflow() {
    super(CONTENT, CONTENT);
  }

  @Override
  public boolean wantsDialogue() {
    return true;
  }

  /** MLflow takes a span's usage to include all below it, as when a model call runs a subagent. */
  @Override
  void add(Subject subject) {
    if (subject.facts().usage().isKnown() && subject.usageBelow().isKnown()) {
      Usage usage = subject.facts().usage().plus(subject.usageBelow());
      ObjectNode counts =
          Trees.JSON
              .createObjectNode()
              .put("input_tokens", usage.input())
              .put("output_tokens", usage.output())
              .put("total_tokens", usage.known())
              .put("cache_read_input_tokens", usage.cacheRead())
              .put("cache_creation_input_tokens", usage.cacheWrite());
      subject
          .span()
          .set(UsageAttributes.MLFLOW, counts.removeIf(count -> count.asLong() < 0).toString());
    }
  }

  @Override
  void addDialogue(Subject top, Slot slot, String text) {
    if (!reads(top.span(), slot, top.facts().type())
        && !top.span()
            .has(slot == Slot.INPUT ? MessageAttributes.INPUT : MessageAttributes.OUTPUT)) {
      top.span()
          .add(
              Key.of(slot == Slot.INPUT ? "mlflow.spanInputs" : "mlflow.spanOutputs"),
              TextNode.valueOf(text).toString());
    }
  }
}
