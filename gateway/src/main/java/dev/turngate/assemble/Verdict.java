package dev.turngate.assemble;

import dev.turngate.route.Routes;
import dev.turngate.route.Subject;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Where one release of a turn goes. Both maps are from an exporter's name to the id of the privacy
 * that applies there.
 *
 * @param destinations the exporters that get the arriving spans
 * @param catchingUp those of them that lack the turn's earlier spans, and get these too
 * @param catchUpKind the kind of the revisions that carry the earlier spans
 */
record Verdict(
    Map<String, Integer> destinations, Map<String, Integer> catchingUp, Revision.Kind catchUpKind) {
  static Verdict of(TurnUpdate update, Subject subject, boolean isFinal, Routes routes) {
    Map<String, Integer> destinations = routes.judge(subject, isFinal);
    TurnHistory history = update.history;
    Summary before = history.summary();
    if (before == null) {
      return new Verdict(destinations, Map.of(), Revision.Kind.RESENT);
    }
    boolean isAgentWork = update.turn.summary().isAgentWork();
    history
        .destinations()
        .forEach(
            (exporter, privacyId) -> {
              // Late spans follow their turn, but a verdict on a plain trace does not carry over to
              // agent work.
              if (destinations.containsKey(exporter)
                  || history.agentDestinations().contains(exporter)
                  || !isAgentWork) {
                // If the turn now matches another route, the privacy of both applies.
                destinations.merge(
                    exporter, privacyId, (now, was) -> now.equals(was) ? was : Routes.STRICTEST);
              }
            });
    boolean becameAgentWork = isAgentWork && !before.isAgentWork();
    Predicate<String> isNew = exporter -> !history.destinations().containsKey(exporter);
    Map<String, Integer> catchingUp = new HashMap<>(destinations);
    catchingUp
        .keySet()
        .removeIf(
            exporter ->
                !isNew.test(exporter)
                    && !(becameAgentWork
                        && routes.needs(exporter, each -> !each.keepsPlainTraces())));
    return new Verdict(
        destinations,
        catchingUp,
        catchingUp.keySet().stream().anyMatch(isNew)
            ? Revision.Kind.RESENT
            : Revision.Kind.AMENDED);
  }
}
