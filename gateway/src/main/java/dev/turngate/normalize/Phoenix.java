package dev.turngate.normalize;

import dev.turngate.dialect.Place.Slot;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Key;
import dev.turngate.route.Subject;
import dev.turngate.score.PhoenixAnnotations;
import dev.turngate.score.ScoreApi;

/** Arize Phoenix. Its session view shows the input and output of each trace's top span. */
final class Phoenix extends Provider {
  static final Places MESSAGES = Places.of("llm.input_messages.", "llm.output_messages.");
  static final Places VALUES = Places.of("input.value", "output.value");

  Phoenix() {
    super(MESSAGES, VALUES);
  }

  @Override
  public boolean readsJson() {
    return false;
  }

  @Override
  public ScoreApi scoreApi() {
    return PhoenixAnnotations.API;
  }

  @Override
  public boolean wantsDialogue() {
    return true;
  }

  /** Phoenix takes a tool's GenAI arguments for its schema, and shows no input. */
  @Override
  void add(Subject subject) {
    if (subject.facts().type() == SpanType.TOOL
        && !reads(subject.span(), Slot.INPUT, SpanType.TOOL)
        && subject.content().mayHave(Slot.INPUT)) {
      subject.span().add(VALUES.input().get(0), subject.content().get().arguments());
    }
  }

  @Override
  void addDialogue(Subject top, Slot slot, String text) {
    String name = slot == Slot.INPUT ? "input" : "output";
    top.span().set(Key.of(name + ".value"), text);
    top.span().correct(Key.of(name + ".mime_type"), "text/plain");
  }
}
