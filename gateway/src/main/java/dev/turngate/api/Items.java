package dev.turngate.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Content;
import dev.turngate.content.Trees;
import dev.turngate.dialect.SpanType;
import dev.turngate.store.QuestionAndAnswer;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredSubagent;
import dev.turngate.store.StoredTurn;
import dev.turngate.turn.Step;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One turn as items, for its root agents or for one subagent: the user's message, what each step
 * said or did, and the final answer. Content is read a step at a time.
 */
final class Items {
  /** Takes items for as long as it returns true. */
  interface Sink {
    boolean take(ObjectNode item);
  }

  final StoredTurn turn;
  final String turnId;
  private final StoredSpans spans;
  private final @Nullable Step subagent;
  private final List<Step> steps;
  private final @Nullable Step lastCall;

  Items(StoredTurn turn, StoredSpans spans, @Nullable Step subagent) {
    this.turn = turn;
    this.spans = spans;
    this.subagent = subagent;
    turnId =
        subagent == null
            ? turn.summary().turnId()
            : StoredSubagent.Run.id(turn.traceId(), subagent.id());
    steps =
        spans.turn().steps().stream()
            .filter(step -> isListed(step) && Objects.equals(owner(step), subagent))
            .sorted(Step.BY_START)
            .toList();
    lastCall =
        steps.stream()
            .filter(step -> step.type() == SpanType.GENERATION)
            .max(Step.BY_END)
            .orElse(null);
  }

  static boolean isListed(Step step) {
    return step.type() == SpanType.GENERATION || step.type() == SpanType.TOOL || step.isSubagent();
  }

  /** The subagent whose items have this step, or null for the root. A subagent is its caller's. */
  static @Nullable Step owner(Step step) {
    Step agent = step.type() == SpanType.AGENT ? step.parentAgent() : step.agent();
    return agent != null && agent.isSubagent() ? agent : null;
  }

  /**
   * Hands over the items past a cursor, which must be of this turn. Returns false if the sink is
   * full.
   */
  boolean read(boolean ascending, @Nullable ItemId after, Sink sink) throws SQLException {
    // Places run from -1, the question, to the number of steps, the answer.
    int first = after == null ? (ascending ? -1 : steps.size()) : place(after, ascending);
    for (int at = first; at >= -1 && at <= steps.size(); at += ascending ? 1 : -1) {
      var items =
          new ArrayList<>(at < 0 ? question() : at == steps.size() ? answer() : of(steps.get(at)));
      if (!ascending) {
        Collections.reverse(items);
      }
      for (ObjectNode item : items) {
        ItemId id = ItemId.parse(item.path("id").asText());
        boolean seen =
            after != null
                && at == first
                && id.spanId() == after.spanId()
                && (ascending ? id.slot() <= after.slot() : id.slot() >= after.slot());
        if (!seen && !sink.take(item)) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * A late span may have taken the cursor's step off this list. Its neighbour then stands for it.
   */
  private int place(ItemId cursor, boolean ascending) {
    if (!cursor.isOfStep()) {
      return cursor.slot() == ItemId.QUESTION ? -1 : steps.size();
    }
    int at = Collections.binarySearch(steps, spans.step(cursor.spanId()), Step.BY_START);
    return at >= 0 ? at : ascending ? -at - 1 : -at - 2;
  }

  List<ObjectNode> question() throws SQLException {
    String text = QuestionAndAnswer.of(spans, subagent, Long.MAX_VALUE).question();
    return text.isEmpty()
        ? List.of()
        : List.of(ItemShapes.question(item(subagent, ItemId.QUESTION), text));
  }

  /** Returns the final answer as an item, unless the last generation already gives it. */
  List<ObjectNode> answer() throws SQLException {
    if ((turn.open() && subagent == null)
        || (lastCall != null && !spans.content(lastCall).answer().isEmpty())) {
      return List.of();
    }
    String text = QuestionAndAnswer.of(spans, subagent, Long.MAX_VALUE).answer();
    return text.isEmpty()
        ? List.of()
        : List.of(ItemShapes.reply(item(subagent, ItemId.ANSWER), text, "final_answer"));
  }

  List<ObjectNode> of(Step step) throws SQLException {
    if (step.isSubagent()) {
      return List.of(ItemShapes.delegation(item(step, 0), step, spans.content(step).question()));
    }
    Content content = spans.content(step);
    if (step.type() == SpanType.TOOL) {
      return ItemShapes.tool(item(step, 0), item(step, 1), step, content);
    }
    ArrayNode output = content.output();
    String thought = joined(output, "reasoning");
    String text = joined(output, "text");
    var items = new ArrayList<ObjectNode>();
    if (!thought.isEmpty()) {
      items.add(ItemShapes.reasoning(item(step, 0), step, thought));
    }
    if (!text.isEmpty()) {
      boolean goesOn =
          !step.equals(lastCall) || output.findValuesAsText("type").contains("tool_call");
      items.add(
          ItemShapes.reply(
              item(step, 1),
              text,
              goesOn ? "commentary" : turn.open() && subagent == null ? null : "final_answer"));
    }
    return items;
  }

  /**
   * Returns a placeholder item, so that a generation with no text of its own still shows as an
   * event.
   */
  ObjectNode silent(Step generation) {
    return ItemShapes.reasoning(item(generation, 0), generation, "");
  }

  private static String joined(ArrayNode messages, String type) {
    return messages
        .valueStream()
        .map(message -> Content.text(message, type))
        .filter(text -> !text.isEmpty())
        .collect(Collectors.joining("\n"));
  }

  private ObjectNode item(@Nullable Step step, int slot) {
    var id = new ItemId(turn.traceId(), turn.part(), step == null ? 0 : step.id(), slot);
    ObjectNode item = Trees.JSON.createObjectNode().put("id", id.toString()).put("turn_id", turnId);
    return step != null && id.isOfStep()
        ? item.set("turngate", StepShapes.step(step, turn.summary().startNanos()))
        : item;
  }
}
