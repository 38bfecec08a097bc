package dev.turngate.content;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.List;
import java.util.stream.IntStream;

/** Tells what is new in a model call's input from the history that the call repeats. */
public final class NewInput {
  private NewInput() {}

  /** Returns the indexes of the messages that the previous call neither read nor wrote. */
  public static List<Integer> since(JsonNode previous, JsonNode input) {
    Multiset<JsonNode> seen = HashMultiset.create(previous.path("input"));
    previous.path("output").forEach(seen::add);
    return IntStream.range(0, input.size())
        .filter(i -> !seen.remove(input.get(i)))
        .boxed()
        .toList();
  }

  /**
   * Returns the indexes of the messages after the model's last reply, for a call that has no
   * previous one.
   */
  public static List<Integer> afterLastReply(JsonNode input) {
    int first = Math.max(0, input.size() - 1);
    while (first > 0 && !input.get(first - 1).path("role").asText().equals("assistant")) {
      first--;
    }
    return IntStream.range(first, input.size()).boxed().toList();
  }
}
