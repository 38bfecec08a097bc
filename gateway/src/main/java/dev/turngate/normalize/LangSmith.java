package dev.turngate.normalize;

import dev.turngate.content.Content;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Place.Slot;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Key;
import dev.turngate.route.Subject;

/**
 * LangSmith. A span counts in a thread only if it names the thread itself, and the GenAI messages
 * are not among its documented keys.
 */
final class LangSmith extends Provider {
  private static final Key THREAD = Key.of("langsmith.metadata.thread_id");
  private static final Key INPUT = Key.of("input.value");
  private static final Key OUTPUT = Key.of("output.value");
  private static final Places CONTENT =
      Places.of(
          "gen_ai.prompt gen_ai.prompt. input.value llm.input_messages. traceloop.entity.input",
          "gen_ai.completion gen_ai.completion. output.value llm.output_messages. traceloop.entity.output");

  LangSmith() {
    super(CONTENT, CONTENT);
  }

  @Override
  boolean readsGenAiContent() {
    return false;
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
  void add(Subject subject) {
    SpanEdit span = subject.span();
    SpanType type = subject.facts().type();
    span.add(THREAD, subject.sessionId());
    if (type == SpanType.GENERATION || type == SpanType.TOOL) {
      Kinds.LANGSMITH.add(span, type);
      addContent(subject, Slot.INPUT, INPUT);
      addContent(subject, Slot.OUTPUT, OUTPUT);
    }
  }

  private void addContent(Subject subject, Slot slot, Key key) {
    if (reads(subject.span(), slot, subject.facts().type()) || !subject.content().mayHave(slot)) {
      return;
    }
    Content content = subject.content().get();
    if (subject.facts().type() == SpanType.TOOL) {
      subject.span().add(key, slot == Slot.INPUT ? content.arguments() : content.result());
      return;
    }
    Content.Found found = content.find(slot, slot == Slot.INPUT ? "user" : "assistant");
    if (!found.messages().isEmpty()) {
      subject
          .span()
          .replace(
              MessageAttributes.sources(subject.span(), found.place()),
              key,
              Trees.JSON.createObjectNode().set("messages", found.messages()).toString());
    }
  }

  @Override
  void addDialogue(Subject top, Slot slot, String text) {
    if (!reads(top.span(), slot, top.facts().type())) {
      top.span().add(slot == Slot.INPUT ? INPUT : OUTPUT, text);
    }
  }
}
