package dev.turngate.agentlogs;

import com.google.common.collect.EvictingQueue;
import java.util.List;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What is remembered of one conversation, for logs that do not name their turn. */
final class Conversation {
  /** A retried request may hold logs of earlier turns. */
  private static final int MAX_PROMPTS = 8;

  private static final int MAX_SUBAGENTS = 32;
  static final int MAX_ID_CHARS = 100;

  private final String id;
  private final NavigableSet<Long> prompts = new TreeSet<>();
  private final Queue<String> subagents = EvictingQueue.create(MAX_SUBAGENTS);

  /** When the latest request to the model began. */
  volatile long requestNanos;

  /** Whether a log has shown that the agent sends no traces. */
  volatile boolean isUntraced;

  Conversation(String id) {
    this.id = id;
  }

  /** Begins the turn of the prompt that the log reports. */
  synchronized MadeTurn begin(AgentLog log, List<MadeSpan> made) {
    prompts.add(log.nanos());
    if (prompts.size() > MAX_PROMPTS) {
      prompts.pollFirst();
    }
    return new MadeTurn(log, id, Long.toString(log.nanos()), made);
  }

  /**
   * Returns the turn of the latest prompt. If that prompt was missed, a turn without one begins.
   */
  synchronized MadeTurn current(AgentLog log, String agentName, List<MadeSpan> made) {
    Long prompt = prompts.floor(log.nanos());
    if (prompt != null) {
      return new MadeTurn(log, id, prompt.toString(), made);
    }
    MadeTurn turn = begin(log, made);
    turn.agent(agentName);
    return turn;
  }

  synchronized void addSubagent(String subagentId) {
    subagents.add(subagentId);
  }

  /** Returns the known subagent whose id the text starts with. */
  synchronized @Nullable String subagentOf(String text) {
    return subagents.stream().filter(text::startsWith).findFirst().orElse(null);
  }
}
