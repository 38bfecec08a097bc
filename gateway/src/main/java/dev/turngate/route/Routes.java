package dev.turngate.route;

import dev.turngate.normalize.Provider;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All the routes and alerts of one configuration, and what their exporters need. A turn is judged
 * when it is released. The verdict is a map from each destination to the id of the privacy that
 * applies there, and it is stored with the turn.
 */
public final class Routes {
  /** The id for the privacy of all routes that name the exporter, taken together. */
  public static final int STRICTEST = 0;

  private final List<Route> routes;
  private final List<Alert> alerts;
  private final List<Integer> privacyIds;
  private final Map<String, Subscription> subscriptions;
  private final boolean masks;

  /** {@code subscriptions} has every exporter that a route names. */
  public Routes(List<Route> routes, List<Alert> alerts, Map<String, Subscription> subscriptions) {
    this.alerts = alerts;
    this.routes = routes;
    this.subscriptions = subscriptions;
    privacyIds = routes.stream().map(route -> route.privacy().id()).toList();
    masks = routes.stream().anyMatch(route -> route.privacy().masks());
  }

  public List<Route> all() {
    return routes;
  }

  public List<Alert> alerts() {
    return alerts;
  }

  /** Whether some route masks text, so that revisions need their sources. */
  public boolean masks() {
    return masks;
  }

  /** Whether some route to one of the exporters has {@code history: new}. */
  public boolean wantsNewHistory(Set<String> exporters) {
    for (Route route : routes) {
      if (route.privacy().newHistoryOnly() && !Collections.disjoint(route.to(), exporters)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the exporter is configured, and has this need. */
  public boolean needs(String exporter, Predicate<Subscription> need) {
    Subscription subscription = subscriptions.get(exporter);
    return subscription != null && need.test(subscription);
  }

  /** Returns whom the exporter's spans are normalized for, if anyone. */
  @Nullable Provider provider(String exporter) {
    Subscription subscription = subscriptions.get(exporter);
    return subscription == null ? null : subscription.provider();
  }

  public boolean anyNeeds(Collection<String> exporters, Predicate<Subscription> need) {
    for (String exporter : exporters) {
      if (needs(exporter, need)) {
        return true;
      }
    }
    return false;
  }

  public boolean anyNeeds(Predicate<Subscription> need) {
    return anyNeeds(subscriptions.keySet(), need);
  }

  /**
   * A turn that is not whole might yet have matched any route, so it gets the strictest privacy.
   */
  public Map<String, Integer> judge(Subject turn, boolean whole) {
    Map<String, Integer> destinations = new HashMap<>();
    for (int i = 0; i < routes.size(); i++) {
      Route route = routes.get(i);
      if (!destinations.keySet().containsAll(route.to()) && route.takes(turn)) {
        for (String exporter : route.to()) {
          destinations.putIfAbsent(exporter, whole ? privacyIds.get(i) : STRICTEST);
        }
      }
    }
    return destinations;
  }

  /** Whether every route to the exporter is known to be false of the turn. */
  public boolean excludes(String exporter, Subject turn) {
    return routes.stream()
        .filter(route -> route.to().contains(exporter))
        .allMatch(route -> Boolean.FALSE.equals(route.test(turn)));
  }

  /**
   * Judges logs, metrics and scores, of which only the project is known, for the exporters that
   * take them.
   */
  public Map<String, Integer> judge(String project, Predicate<Subscription> isTaken) {
    Map<String, Integer> destinations = new HashMap<>();
    for (Route route : routes) {
      Boolean takes = route.takesAllOf(project);
      for (String exporter : route.to()) {
        if (needs(exporter, isTaken)
            && (takes == null ? needs(exporter, Subscription::takesUndecidedLogs) : takes)) {
          destinations.put(exporter, STRICTEST);
        }
      }
    }
    return destinations;
  }
}
