package dev.turngate.turn;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds a call that is reported twice without one span being inside the other, because the outer
 * one passes no context on. Such spans overlap in time and have the same mark: a response's id, a
 * model call's token counts, a tool call's id, or the name of an MCP server's tool.
 */
final class SideBySide {
  /** How many calls with one mark are compared with the next. */
  private static final int WINDOW = 16;

  private static final Pattern MCP_PREFIX = Pattern.compile("^mcp__.+?__");

  private SideBySide() {}

  static void fold(List<Step> steps) {
    boolean oneOrigin = true;
    for (Step step : steps) {
      oneOrigin &= step.facts.origin() == steps.get(0).facts.origin();
    }
    // Mock servers give every answer one id, so within one instrumentation the counts must agree
    // too.
    fold(
        steps,
        Step::responseId,
        (first, second) -> differInOrigin(first, second) || first.reported.equals(second.reported));
    if (!oneOrigin) {
      fold(
          steps,
          SideBySide::countsOrCallId,
          (first, second) -> differInOrigin(first, second) && shareAgent(first, second));
      fold(
          steps,
          SideBySide::mcpTool,
          (first, second) ->
              differInOrigin(first, second) && (first.agent == null) != (second.agent == null));
    }
  }

  private static void fold(
      List<Step> steps, Function<Step, @Nullable Object> mark, BiPredicate<Step, Step> isSame) {
    var marked = new ArrayList<Step>();
    for (Step step : steps) {
      if (mark.apply(step) != null) {
        marked.add(step);
      }
    }
    marked.sort(Step.BY_START);
    Map<Object, Deque<Step>> unpaired = new HashMap<>();
    for (Step call : marked.size() < 2 ? List.<Step>of() : marked) {
      Deque<Step> earlier = unpaired.computeIfAbsent(mark.apply(call), key -> new ArrayDeque<>(1));
      earlier.removeIf(each -> each.facts.endNanos() <= call.facts.startNanos());
      Step twin =
          earlier.isEmpty()
              ? null
              : earlier.stream().filter(each -> isSame.test(each, call)).findFirst().orElse(null);
      if (twin != null) {
        earlier.remove(twin);
        keepOne(twin, call);
      } else if (earlier.offer(call) && earlier.size() > WINDOW) {
        earlier.remove();
      }
    }
  }

  private static @Nullable Object countsOrCallId(Step step) {
    if (step.type == SpanType.GENERATION && step.reported.total() > 0) {
      return List.of(step.reported.input(), step.reported.output());
    }
    return step.type == SpanType.TOOL ? step.get(Fact.TOOL_CALL_ID) : null;
  }

  /**
   * A server in the application's own process knows neither the call's id nor the tool's prefix.
   */
  private static @Nullable Object mcpTool(Step step) {
    return step.type == SpanType.TOOL && step.isMcp()
        ? MCP_PREFIX.matcher(step.toolName()).replaceFirst("")
        : null;
  }

  private static boolean differInOrigin(Step first, Step second) {
    return first.facts.origin() != second.facts.origin();
  }

  private static boolean shareAgent(Step first, Step second) {
    return first.agent == second.agent || first.agent == null || second.agent == null;
  }

  /** The one that has an agent, else the one that began first. */
  private static void keepOne(Step first, Step second) {
    Step kept = first.agent == null && second.agent != null ? second : first;
    Step other = kept == first ? second : first;
    kept.absorb(other);
    kept.failed |= other.failed;
    kept.reported = other.reported.known() > kept.reported.known() ? other.reported : kept.reported;
    other.reported = Usage.NONE;
  }
}
