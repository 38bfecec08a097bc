package dev.turngate.assemble;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.turngate.dialect.Dialects;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.SpanView;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The spans of open turns. It is a cache over the intake journal and decides nothing: an entry has
 * all of its turn's spans, and a turn without an entry is read back from disk.
 */
final class TurnBuffer {
  /** About what a span's facts take beside its bytes. */
  private static final int SPAN_OVERHEAD_BYTES = 500;

  private record Entry(List<Span> spans, int weight) {}

  private final Journal intake;
  private final Dialects dialects;
  private final Cache<TurnKey, Entry> cache;
  private final Runnable countReadBack;

  TurnBuffer(Journal intake, Dialects dialects, long maxBytes, Runnable countReadBack) {
    this.intake = intake;
    this.dialects = dialects;
    this.countReadBack = countReadBack;
    this.cache =
        Caffeine.newBuilder()
            .maximumWeight(maxBytes)
            .<TurnKey, Entry>weigher((key, entry) -> entry.weight())
            .executor(Runnable::run)
            .build();
  }

  List<Span> read(IntakeRecord record) {
    var spans = new ArrayList<Span>();
    Requests.forEach(
        record.payload(), item -> spans.add(new Span(item, dialects.read(new SpanView(item)))));
    return spans;
  }

  /** Adds the spans of the record that the turn has just been given. */
  void add(OpenTurn turn, List<Span> spans) {
    Entry known = cache.getIfPresent(turn.key);
    if (known != null) {
      known.spans().addAll(spans);
    } else if (turn.records.size() > 1) {
      return;
    }
    long weight = Math.min(turn.bytes + turn.spans * SPAN_OVERHEAD_BYTES, Integer.MAX_VALUE);
    cache.put(turn.key, new Entry(known == null ? spans : known.spans(), (int) weight));
  }

  List<Span> spans(OpenTurn turn, List<OpenTurn.Held> part) throws IOException {
    Entry known = cache.getIfPresent(turn.key);
    if (known != null && part.size() == turn.records.size()) {
      return known.spans();
    }
    forget(turn);
    countReadBack.run();
    var spans = new ArrayList<Span>();
    for (OpenTurn.Held record : part) {
      byte[] bytes = intake.get(record.offset());
      if (bytes != null) {
        spans.addAll(read(IntakeRecord.decode(bytes)));
      }
    }
    return spans;
  }

  void forget(OpenTurn turn) {
    cache.invalidate(turn.key);
  }
}
