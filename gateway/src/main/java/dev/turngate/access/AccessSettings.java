package dev.turngate.access;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Who may call.
 *
 * @param open whether anyone may, on any address
 * @param hosts names, in lower case, under which a reverse proxy serves the gateway
 * @param corsOrigins other sites whose pages may call it
 * @param exportOff the projects whose traces cannot be downloaded
 * @param rateLimits for some projects, how many spans a second each may send
 */
public record AccessSettings(
    List<ApiKey> keys,
    boolean open,
    Set<String> hosts,
    List<String> corsOrigins,
    Set<String> exportOff,
    Map<String, Integer> rateLimits) {
  public static final AccessSettings DEFAULTS =
      new AccessSettings(List.of(), false, Set.of(), List.of(), Set.of(), Map.of());
}
