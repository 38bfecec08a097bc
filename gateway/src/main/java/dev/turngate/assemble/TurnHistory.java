package dev.turngate.assemble;

import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the turn journal remembers of a turn's earlier releases.
 *
 * @param versions the facts of their spans, which the caller may add to
 * @param summary that of the latest revision, or null if there is none
 * @param destinations every exporter that has been sent a part, with its latest privacy id
 * @param agentDestinations those of them that were sent a part when the turn was known to be agent
 *     work
 * @param closed whether the turn has closed before, so that further spans are late
 */
record TurnHistory(
    Versions versions,
    @Nullable Summary summary,
    Map<String, Integer> destinations,
    Set<String> agentDestinations,
    boolean closed) {
  static TurnHistory read(ClosedTurns closedTurns, TurnKey key) throws IOException {
    var versions = new Versions();
    var summaries = new ArrayList<Summary>(0);
    Map<String, Integer> destinations = new HashMap<>();
    Set<String> agentDestinations = new HashSet<>();
    Set<Revision.Kind> kinds = EnumSet.noneOf(Revision.Kind.class);
    closedTurns.recall(
        key,
        revision -> {
          FactsCodec.decode(revision.facts()).forEach(versions::offer);
          summaries.add(revision.summary());
          kinds.add(revision.kind());
          revision.destinations().forEach(destinations::putIfAbsent);
          if (revision.summary().isAgentWork()) {
            agentDestinations.addAll(revision.destinations().keySet());
          }
        });
    return new TurnHistory(
        versions,
        summaries.isEmpty() ? null : summaries.get(0),
        destinations,
        agentDestinations,
        kinds.contains(Revision.Kind.CLOSED));
  }
}
