package dev.turngate.route;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All the routes of one configuration. A turn is judged once, when it is released, and the verdict
 * travels with it: for each exporter that takes it, a mark for the privacy that it goes under.
 */
public final class Routes {
  /** The mark for the privacy of all routes that name the exporter, taken together. */
  public static final int STRICTEST = 0;

  private final List<Route> routes;
  private final List<Integer> marks;
  private final @Nullable String store;
  private final Set<String> normalizing;

  /**
   * {@code store} names the sessions exporter, and {@code normalizing} those that add standard
   * keys.
   */
  public Routes(List<Route> routes, @Nullable String store, Set<String> normalizing) {
    this.routes = routes;
    this.store = store;
    this.normalizing = normalizing;
    marks = routes.stream().map(route -> route.privacy().digest()).toList();
  }

  /** Whether some route masks text, so that revisions need their sources. */
  public boolean masks() {
    return routes.stream().anyMatch(route -> route.privacy().masks());
  }

  public List<Route> all() {
    return routes;
  }

  public @Nullable String store() {
    return store;
  }

  public boolean normalizesAny(Set<String> exporters) {
    return !Collections.disjoint(normalizing, exporters);
  }

  /** A turn that is not whole might yet have matched any route. */
  public Map<String, Integer> judge(Subject turn, boolean whole) {
    Map<String, Integer> takers = new HashMap<>();
    for (int i = 0; i < routes.size(); i++) {
      Route route = routes.get(i);
      if (!takers.keySet().containsAll(route.to()) && route.takes(turn)) {
        for (String exporter : route.to()) {
          takers.putIfAbsent(exporter, whole ? marks.get(i) : STRICTEST);
        }
      }
    }
    return takers;
  }

  /**
   * For logs and metrics. The store joins logs to turns, so it takes them unless no turn could
   * follow.
   */
  public Map<String, Integer> judge(String project) {
    Map<String, Integer> takers = new HashMap<>();
    for (Route route : routes) {
      Boolean takes = route.takesAllOf(project);
      for (String exporter : route.to()) {
        if (takes == null ? exporter.equals(store) : takes) {
          takers.put(exporter, STRICTEST);
        }
      }
    }
    return takers;
  }
}
