package dev.turngate.assemble;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.turngate.content.Events;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.IntakeRecord;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads the logs that came for an open turn's spans back from the intake journal, one record at a
 * time.
 */
final class TurnLogs implements Logs {
  static final TurnLogs NONE = new TurnLogs(null, null);

  private final @Nullable OpenTurn turn;
  private final @Nullable Journal intake;
  private long loadedOrigin = -1;
  private ListMultimap<Long, Item> loaded = ImmutableListMultimap.of();

  TurnLogs(@Nullable OpenTurn turn, @Nullable Journal intake) {
    this.turn = turn;
    this.intake = intake;
  }

  /** Notes which spans an arriving record has logs of. */
  static void index(OpenTurn turn, IntakeReader.Incoming incoming) {
    SetMultimap<Long, Long> index = turn.logs == null ? LinkedHashMultimap.create() : turn.logs;
    byKey(incoming.record()).keySet().forEach(key -> index.put(key, incoming.origin()));
    turn.logs = index;
  }

  private static ListMultimap<Long, Item> byKey(IntakeRecord record) {
    return Multimaps.index(
        Requests.items(record.payload()),
        log -> Optional.ofNullable(Events.ownerOf(log)).map(Events.Owner::spanId).orElse(0L));
  }

  @Override
  public Set<Long> keys() {
    return turn == null || turn.logs == null ? Set.of() : turn.logs.keySet();
  }

  /**
   * A sender's retry repeats a whole request, so a record's logs are taken only if they differ from
   * the others'.
   */
  @Override
  public List<Item> read(long key) throws IOException {
    Map<Slice, List<Item>> byRequest = new LinkedHashMap<>();
    if (turn != null && turn.logs != null && intake != null) {
      for (long origin : new TreeSet<>(turn.logs.get(key))) {
        if (origin != loadedOrigin) {
          Slice bytes = intake.get(turn.offsetOf(origin));
          loaded = bytes == null ? ImmutableListMultimap.of() : byKey(IntakeRecord.decode(bytes));
          loadedOrigin = origin;
        }
        byRequest.putIfAbsent(Requests.encode(loaded.get(key)), loaded.get(key));
      }
    }
    return byRequest.values().stream().flatMap(List::stream).toList();
  }
}
