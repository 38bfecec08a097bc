package dev.turngate.assemble;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnState;
import java.time.Duration;
import java.util.Set;

/**
 * What is known of the processes that call each service. If they report to this gateway too, a
 * subagent in that service is not the top of its turn. A node's assemblers share it.
 */
public final class Callers {
  private static final int MAX_SERVICES = 10_000;

  private record Service(String project, String name) {}

  private final Cache<Service, Boolean> reporting = cache();

  /** When each service first had a top with a remote parent. */
  private final Cache<Service, Long> firstCalled = cache();

  private static <V> Cache<Service, V> cache() {
    return Caffeine.newBuilder().maximumSize(MAX_SERVICES).executor(Runnable::run).build();
  }

  void learn(String project, Set<String> calledServices) {
    calledServices.forEach(name -> reporting.put(new Service(project, name), true));
  }

  /**
   * Returns whether the turn has its top. Callers that have not reported within {@code patience}
   * are taken not to.
   */
  TurnState stateOf(String project, Turn turn, long nowMillis, Duration patience) {
    if (turn.hasLocalTop() || !turn.summary().isAgentWork()) {
      return TurnState.FINAL;
    }
    String name = turn.remoteTopService();
    if (name == null || reporting.getIfPresent(new Service(project, name)) != null) {
      return TurnState.STALLED;
    }
    long sinceMillis = firstCalled.get(new Service(project, name), first -> nowMillis);
    return nowMillis - sinceMillis < patience.toMillis() ? TurnState.PROVISIONAL : TurnState.FINAL;
  }
}
