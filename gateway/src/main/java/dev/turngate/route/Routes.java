package dev.turngate.route;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.privacy.Privacy;
import dev.turngate.privacy.Scrubber;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.Passage;
import dev.turngate.turn.Revision;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
  private final Map<String, Map<Integer, Scrubber>> scrubbers = new HashMap<>();

  /**
   * {@code store} names the sessions exporter, and {@code normalizing} those that add standard
   * keys.
   */
  public Routes(List<Route> routes, @Nullable String store, Set<String> normalizing) {
    this.routes = routes;
    this.store = store;
    this.normalizing = normalizing;
    marks = routes.stream().map(route -> route.privacy().digest()).toList();
    Map<String, Privacy> strictest = new HashMap<>();
    for (Route route : routes) {
      for (String exporter : route.to()) {
        var known = scrubbers.computeIfAbsent(exporter, name -> new HashMap<>());
        known.put(route.privacy().digest(), new Scrubber(route.privacy()));
        known.put(
            STRICTEST, new Scrubber(strictest.merge(exporter, route.privacy(), Privacy::and)));
      }
    }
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

  /**
   * The parcel as this exporter may have it. A mark from settings that have changed since counts as
   * the strictest.
   */
  public Parcel prepare(Parcel parcel, String exporter) {
    Map<Integer, Scrubber> known = scrubbers.get(exporter);
    if (known == null) {
      throw new IllegalStateException("no route names " + exporter);
    }
    Scrubber scrubber =
        Objects.requireNonNull(
            known.getOrDefault(
                parcel.takers().getOrDefault(exporter, STRICTEST), known.get(STRICTEST)));
    if (parcel instanceof Passage passage) {
      return scrubber.changesNothing()
          ? passage
          : passage.with(
              Compressed.of(
                  scrubber.scrub(passage.signal(), passage.body().plain(), List.of()).request()));
    }
    var revision = (Revision) parcel;
    Map<String, Integer> taker =
        revision.takers().containsKey(exporter) ? Map.of(exporter, STRICTEST) : Map.of();
    boolean normalizes = normalizing.contains(exporter);
    if (scrubber.changesNothing() && !normalizes) {
      return revision.with(taker, revision.facts(), revision.body());
    }
    Slice request = normalizes ? Normalization.apply(revision) : revision.body().plain();
    List<Facts> facts = exporter.equals(store) ? FactsCodec.decode(revision.facts()) : List.of();
    Scrubber.Clean clean =
        scrubber.changesNothing()
            ? new Scrubber.Clean(request, facts)
            : scrubber.scrub(Signal.TRACES, request, facts);
    return revision.with(taker, FactsCodec.encode(clean.facts()), Compressed.of(clean.request()));
  }
}
