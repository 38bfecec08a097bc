package dev.turngate.normalize;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Place.Slot;
import dev.turngate.route.Subject;

/**
 * Datadog's LLM Observability. It reads the GenAI attributes alone, and shows a trace by its top
 * span.
 */
final class Datadog extends Provider {
  Datadog() {
    super(Places.NONE, Places.NONE);
  }

  @Override
  public boolean readsZstd() {
    return true;
  }

  @Override
  public boolean wantsDialogue() {
    return true;
  }

  @Override
  void addDialogue(Subject top, Slot slot, String text) {
    ObjectNode message =
        Trees.JSON.createObjectNode().put("role", slot == Slot.INPUT ? "user" : "assistant");
    message.putArray("parts").addObject().put("type", "text").put("content", text);
    if (slot == Slot.OUTPUT) {
      message.put("finish_reason", "stop");
    }
    top.span()
        .add(
            slot == Slot.INPUT ? MessageAttributes.INPUT : MessageAttributes.OUTPUT,
            "[" + message + "]");
  }
}
