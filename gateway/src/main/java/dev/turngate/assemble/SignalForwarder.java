package dev.turngate.assemble;

import com.google.common.collect.Maps;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.route.Routes;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreEvents;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.SignalRecord;
import dev.turngate.turn.TurnKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Routes logs, metrics and scores, which wait for no turn. Each {@code origin} is the offset of an
 * intake record.
 */
record SignalForwarder(TurnJournalWriter writer, Supplier<Routes> routes, ScoreMeters scoreMeters) {
  void forward(Signal signal, TurnKey key, Slice request, long origin) {
    add(
        signal,
        key,
        origin,
        routes.get().judge(key.project(), exporter -> exporter.takes(signal)),
        signal.count(Requests.items(request)),
        Compressed.of(request));
  }

  /**
   * A score goes at once to the exporters that take every turn of its project, and can use it as it
   * is.
   */
  void forwardScores(TurnKey key, Slice request, long origin) {
    Routes current = routes.get();
    Map<String, Integer> candidates = current.judge(key.project(), exporter -> true);
    Map<Map<String, Integer>, List<Item>> byDestinations = new LinkedHashMap<>();
    for (Item log : Requests.items(request)) {
      Score score = Objects.requireNonNull(ScoreEvents.read(log));
      scoreMeters.count(key.project(), score);
      byDestinations
          .computeIfAbsent(
              Map.copyOf(
                  Maps.filterKeys(
                      candidates, name -> current.needs(name, exporter -> exporter.takes(score)))),
              first -> new ArrayList<>())
          .add(log);
    }
    // Only the last record covers the intake, so that a crash between them loses none.
    int left = byDestinations.size();
    for (var group : byDestinations.entrySet()) {
      add(
          Signal.LOGS,
          key,
          --left == 0 ? origin : RevisionWriter.NOTHING_COVERED,
          group.getKey(),
          group.getValue().size(),
          Compressed.of(Requests.encode(group.getValue())));
    }
  }

  /** Passes on scores that were routed by their stored turn. */
  void forwardRouted(TurnKey key, Slice encoded, long origin) {
    ExportRecord scores = ExportRecord.decode(encoded);
    add(Signal.LOGS, key, origin, scores.destinations(), scores.count(), scores.body());
  }

  private void add(
      Signal signal,
      TurnKey key,
      long covered,
      Map<String, Integer> destinations,
      int count,
      Compressed body) {
    writer.add(
        List.of(
            new SignalRecord(
                signal,
                key,
                writer.nowMillis(),
                covered,
                writer.intakeEnd(),
                destinations,
                count,
                body)));
  }
}
