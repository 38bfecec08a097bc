package dev.turngate.gateway;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.receive.Intake;
import dev.turngate.route.Routes;
import dev.turngate.route.Subscription;
import dev.turngate.score.ScoreApi;
import dev.turngate.score.ScoreEvents;
import dev.turngate.store.DueScores;
import dev.turngate.store.SessionStore;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.SignalRecord;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Sends stored scores after their turns, to the exporters that did not get them on arrival. */
record ScoreForwarder(Exporters exporters, Intake intake) {
  private record Group(String project, Map<String, Integer> destinations) {}

  /** Returns whether more may be due. */
  boolean step() throws IOException {
    SessionStore store = exporters.store();
    return store != null && store.forwardScores(this::forward);
  }

  private void forward(List<DueScores.Due> scores) throws IOException {
    Routes routes = exporters.routes();
    ListMultimap<Group, Item> groups = ArrayListMultimap.create();
    for (DueScores.Due due : scores) {
      Map<String, Integer> destinations =
          Map.copyOf(
              Maps.filterKeys(
                  due.destinations(),
                  name -> routes.needs(name, exporter -> lacks(name, exporter, due))));
      if (!destinations.isEmpty()) {
        groups.put(new Group(due.project(), destinations), ScoreEvents.write(due.score()));
      }
    }
    var records = new ArrayList<Intake.Routed>();
    for (Group group : groups.keySet()) {
      for (List<Item> logs : Requests.cut(groups.get(group), 1 << 20)) {
        var record =
            new SignalRecord(
                Signal.LOGS,
                new TurnKey(group.project(), TraceId.INVALID),
                0,
                0,
                0,
                group.destinations(),
                logs.size(),
                Compressed.of(Requests.encode(logs)));
        records.add(new Intake.Routed(group.project(), Slice.of(record.encode().array())));
      }
    }
    if (!records.isEmpty()) {
      intake.acceptRouted(records);
    }
  }

  private static boolean lacks(String name, Subscription exporter, DueScores.Due due) {
    ScoreApi api = exporter.scoreApi();
    return !exporter.isStore()
        && exporter.takes(due.score())
        && (!due.sentTo().contains(name)
            || (due.wasEarly() && api != null && api.needsTurnFirst()));
  }
}
