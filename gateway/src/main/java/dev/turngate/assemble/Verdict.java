package dev.turngate.assemble;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.turngate.route.Routes;
import dev.turngate.route.Subject;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Where one release of a turn goes.
 *
 * @param destinations the exporters that get the arriving spans, each with the id of the privacy
 *     that applies there
 * @param catchingUp those of them that lack some of the turn's earlier spans, and get these too
 * @param needingAll those of them that let the earlier spans go by, because the trace had no agent
 *     work then
 * @param withdrawn the exporters that have some of the turn and get no more
 */
record Verdict(
    Map<String, Integer> destinations,
    Set<String> catchingUp,
    Set<String> needingAll,
    Set<String> withdrawn) {
  static Verdict of(TurnUpdate update, Subject subject, boolean isWhole, Routes routes) {
    Map<String, Integer> destinations = routes.judge(subject, isWhole);
    TurnHistory history = update.history;
    if (history.summary == null) {
      return new Verdict(destinations, Set.of(), Set.of(), Set.of());
    }
    boolean isAgentWork = update.turn.summary().isAgentWork();
    Set<String> withdrawn = new HashSet<>();
    history.destinations.forEach(
        (exporter, privacyId) -> {
          // A verdict on a plain trace does not carry over to agent work.
          boolean hadVerdict = history.agentDestinations.contains(exporter) || !isAgentWork;
          if (destinations.containsKey(exporter)) {
            // If the turn now matches another route, the privacy of both applies.
            destinations.merge(
                exporter, privacyId, (now, was) -> now.equals(was) ? was : Routes.STRICTEST);
          } else if (hadVerdict
              && (history.withdrawn.contains(exporter) || routes.excludes(exporter, subject))) {
            withdrawn.add(exporter);
          } else if (hadVerdict) {
            destinations.put(exporter, privacyId);
          }
        });
    boolean becameAgentWork = isAgentWork && history.hasPlainSpans;
    return new Verdict(
        destinations,
        Set.copyOf(Sets.filter(destinations.keySet(), history::lacksAny)),
        Set.copyOf(
            Sets.filter(
                destinations.keySet(),
                exporter ->
                    becameAgentWork && routes.needs(exporter, each -> !each.keepsPlainTraces()))),
        withdrawn);
  }

  /** Returns the destinations that have these names. */
  Map<String, Integer> only(Set<String> exporters) {
    return Map.copyOf(Maps.filterKeys(destinations, exporters::contains));
  }
}
