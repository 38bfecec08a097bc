package dev.turngate.normalize;

import com.google.common.base.Splitter;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Place.Slot;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Key;
import dev.turngate.score.ScoreApi;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one provider needs beyond the attributes that all of them read. */
public abstract class Provider {
  /** The places where a provider reads content as it is, beside the GenAI ones. */
  record Places(List<Key> input, List<Key> output) {
    static final Places NONE = of("", "");

    /** Each argument lists attributes or prefixes, with spaces between. */
    static Places of(String input, String output) {
      return new Places(keys(input), keys(output));
    }

    private static List<Key> keys(String names) {
      return Splitter.on(' ').omitEmptyStrings().splitToStream(names).map(Key::of).toList();
    }
  }

  /**
   * One span as the turn shows it. {@code usageBelow} is known for a model call with others below
   * it.
   */
  record Subject(
      SpanEdit span,
      Facts facts,
      @Nullable String sessionId,
      CallContent content,
      Usage usageBelow) {}

  private final Places ofCalls;
  private final Places ofOtherSpans;

  Provider(Places ofCalls, Places ofOtherSpans) {
    this.ofCalls = ofCalls;
    this.ofOtherSpans = ofOtherSpans;
  }

  /** Whether the provider shows the span's content in this slot as it is. */
  final boolean reads(SpanEdit span, Slot slot, SpanType type) {
    Places places = type == SpanType.GENERATION ? ofCalls : ofOtherSpans;
    for (Key key :
        slot == Slot.INPUT
            ? places.input()
            : slot == Slot.OUTPUT ? places.output() : List.<Key>of()) {
      if (span.sent().hasPlace(key)) {
        return true;
      }
    }
    return false;
  }

  /** A provider that does not is given its content by {@link #add}. */
  boolean readsGenAiContent() {
    return true;
  }

  public boolean readsJson() {
    return true;
  }

  public boolean readsZstd() {
    return false;
  }

  /** Whether it shows a turn by the content of its top span. */
  public boolean wantsDialogue() {
    return false;
  }

  /** Returns null if the provider has no API for scores that the gateway knows. */
  public @Nullable ScoreApi scoreApi() {
    return null;
  }

  /** Adds what only this provider reads. */
  void add(Subject subject) {}

  /** Puts the turn's question or answer on its top span. */
  void addDialogue(Subject top, Slot slot, String text) {}
}
