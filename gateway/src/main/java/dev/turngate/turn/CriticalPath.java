package dev.turngate.turn;

import dev.turngate.dialect.SpanType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * What a turn's elapsed time was spent in. It walks back from the end: at each moment the path is
 * in the step that was the last to finish of those running, or in their parent if none was. Spans
 * of no type count as part of the step above them. Nothing here recurses.
 */
public final class CriticalPath {
  /** A stretch in which a step itself, and none below it, held the turn up. */
  public record Stretch(long fromNanos, long toNanos) {}

  private static final class Node {
    final @Nullable Step step;
    final @Nullable Node parent;

    /** The child that ends last comes first. Of two that end together, the longer comes first. */
    final PriorityQueue<Node> children =
        new PriorityQueue<>(
            1,
            Comparator.<Node>comparingLong(node -> -node.end)
                .thenComparingLong(node -> node.start));

    long start;
    long end;

    Node(@Nullable Step step, @Nullable Node parent) {
      this.step = step;
      this.parent = parent;
      start = step == null ? Long.MAX_VALUE : step.facts.startNanos();
      end = step == null ? 0 : step.facts.endNanos();
    }
  }

  private final Map<Step, List<Stretch>> stretches = new HashMap<>();

  CriticalPath(List<Step> parentsFirst) {
    Node at = tree(parentsFirst);
    for (long cursor = at.end; at != null; ) {
      Node child = at.children.poll();
      if (child == null) {
        note(at, at.start, cursor);
        cursor = Math.min(cursor, at.start);
        at = at.parent;
      } else if (child.start < cursor) {
        note(at, child.end, cursor);
        cursor = Math.min(cursor, child.end);
        at = child;
      }
    }
  }

  /** A node is widened to hold all below it, since work may outlast the step that began it. */
  private static Node tree(List<Step> parentsFirst) {
    var top = new Node(null, null);
    Map<@Nullable Step, Node> owners = new HashMap<>();
    var nodes = new ArrayDeque<Node>();
    for (Step step : parentsFirst) {
      Node owner = owners.getOrDefault(step.parent, top);
      if (step.type != SpanType.OTHER && step.facts.startNanos() > 0) {
        owner = new Node(step, owner);
        nodes.push(owner);
      }
      owners.put(step, owner);
    }
    for (Node node : nodes) {
      Node parent = Objects.requireNonNull(node.parent);
      parent.start = Math.min(parent.start, node.start);
      parent.end = Math.max(parent.end, node.end);
      parent.children.add(node);
    }
    return top;
  }

  private void note(Node node, long from, long to) {
    Step step = node.step;
    if (step != null) {
      var own =
          new Stretch(Math.max(from, step.facts.startNanos()), Math.min(to, step.facts.endNanos()));
      if (own.fromNanos() < own.toNanos()) {
        stretches.computeIfAbsent(step, first -> new ArrayList<>(1)).add(own);
      }
    }
  }

  /** The latest first. */
  public List<Stretch> of(Step step) {
    return stretches.getOrDefault(step, List.of());
  }

  public long nanos(Step step) {
    return of(step).stream().mapToLong(each -> each.toNanos() - each.fromNanos()).sum();
  }

  public long nanos(SpanType type) {
    return stretches.keySet().stream()
        .filter(step -> step.type == type)
        .mapToLong(this::nanos)
        .sum();
  }
}
