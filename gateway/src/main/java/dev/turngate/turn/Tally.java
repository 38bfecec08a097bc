package dev.turngate.turn;

import dev.turngate.dialect.Coverage;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.ParentLink;
import dev.turngate.dialect.Usage;
import java.util.List;
import java.util.Map;

/**
 * The rows that a revision adds to the tables of turns and steps.
 *
 * @param steps a list of {@link #rowOf}
 * @param hasTop whether the turn's top span had come, without which its agent is unknown
 * @param retracts whether these rows take back earlier ones
 */
public record Tally(Compressed steps, TurnRow turnRow, boolean hasTop, boolean retracts) {
  /**
   * What the revision adds to the table of turns. Stored by position: add new values at the end.
   */
  public enum TurnRow {
    NONE,
    /** The revision's summary. */
    WHOLE,
    /** The sum of these steps, whose turn has a row already but is no longer remembered in full. */
    ADDITION
  }

  private static final List<Fact> SHOWN =
      List.of(
          Fact.SERVICE,
          Fact.MODEL,
          Fact.PROVIDER,
          Fact.TOOL_NAME,
          Fact.MCP_SERVER,
          Fact.ERROR,
          Fact.CANCELLED_BY);

  /**
   * Returns what the turn says of a step, with the tokens and the cost that the step adds to it.
   */
  public static Facts rowOf(Step step) {
    var words = new Facts.Words();
    SHOWN.forEach(fact -> words.set(fact, step.get(fact)));
    words.set(Fact.MODEL, step.modelFrom.get(Fact.MODEL));
    words.set(Fact.AGENT_ID, step.agent == null ? null : step.agent.agentId());
    Facts span = step.facts;
    return new Facts(
        span.spanId(),
        span.parentId(),
        ParentLink.LOCAL,
        span.startNanos(),
        span.endNanos(),
        0,
        0,
        0,
        0,
        0,
        null,
        step.cost.nanos(),
        step.type,
        step.failed,
        step.counted.isKnown() ? step.counted : Usage.NONE,
        Coverage.CALL,
        0,
        Map.of(),
        words);
  }

  public Tally with(List<Facts> otherSteps) {
    return new Tally(FactsCodec.encode(otherSteps), turnRow, hasTop, retracts);
  }
}
