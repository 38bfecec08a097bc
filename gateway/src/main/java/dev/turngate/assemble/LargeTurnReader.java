package dev.turngate.assemble;

import dev.turngate.dialect.Dialects;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Envelopes;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.IntakeRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads the spans of one turn that is too large for the heap. They keep only their facts, and their
 * bytes come from the intake journal when they are wanted, one record at a time.
 */
final class LargeTurnReader {
  /** The facts of spans of this size take about 1% of it, so they are kept for the next reading. */
  private static final int MIN_BYTES_TO_KEEP_FACTS = 32 << 10;

  private final OpenTurn turn;
  private final Journal intake;
  private final Dialects dialects;
  private final Envelopes envelopes;
  private final Map<Long, List<Span>> keptByOrigin = new HashMap<>();
  private long keptBytes;
  private long loadedOrigin = -1;

  private List<Item> loaded = List.of();

  LargeTurnReader(OpenTurn turn, Journal intake, Dialects dialects, Envelopes envelopes) {
    this.turn = turn;
    this.intake = intake;
    this.dialects = dialects;
    this.envelopes = envelopes;
  }

  List<Span> spans(List<OpenTurn.Held> records) throws IOException {
    var spans = new ArrayList<Span>();
    for (OpenTurn.Held record : records) {
      List<Span> kept = keptByOrigin.get(record.origin());
      spans.addAll(kept == null ? read(record) : kept);
    }
    return spans;
  }

  private List<Span> read(OpenTurn.Held record) throws IOException {
    Slice bytes = intake.get(record.offset());
    var spans = new ArrayList<Span>();
    for (Span span :
        bytes == null
            ? List.<Span>of()
            : Span.in(IntakeRecord.decode(bytes), dialects, envelopes)) {
      int index = spans.size();
      spans.add(span.with(() -> load(record.origin(), index)));
    }
    if (record.bytes() >= (long) spans.size() * MIN_BYTES_TO_KEEP_FACTS) {
      keptByOrigin.put(record.origin(), spans);
      keptBytes += record.bytes();
    }
    return spans;
  }

  private Slice load(long origin, int index) {
    if (origin != loadedOrigin) {
      unload();
      try {
        Slice bytes = intake.get(turn.offsetOf(origin));
        loaded =
            bytes == null
                ? List.of()
                : Requests.items(IntakeRecord.decode(bytes).payload(), envelopes);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      loadedOrigin = origin;
    }
    return index < loaded.size() ? loaded.get(index).bytes() : Slice.EMPTY;
  }

  /** Lets go of the record that was loaded last. */
  void unload() {
    loadedOrigin = -1;
    loaded = List.of();
  }

  /** Returns the size of the records that another reading would not have to read. */
  long keptBytes() {
    return keptBytes;
  }
}
