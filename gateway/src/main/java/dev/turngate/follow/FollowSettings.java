package dev.turngate.follow;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to follow.
 *
 * @param agentIds empty for all agents
 * @param project of this gateway, which gets the traces
 * @param usageWait how long a trace without usage is held back
 */
public record FollowSettings(
    String baseUrl,
    String apiKey,
    List<String> agentIds,
    String project,
    Duration interval,
    Duration usageWait,
    @Nullable URI proxy) {
  @Override
  public String toString() {
    return "a hosted Agents API"; // It holds a key.
  }
}
