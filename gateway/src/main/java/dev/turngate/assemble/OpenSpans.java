package dev.turngate.assemble;

import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Borrowed;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.receive.IntakeRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds the spans of the open turns, reads them when they are needed, and keeps the counts of them.
 */
final class OpenSpans {
  private final Journal intake;
  private final TurnBuffer buffer;
  private final Assembler.Context context;
  private final AssemblyMeters meters;

  /** Only one large turn at a time has a record on the heap. */
  private @Nullable LargeTurnReader lastRead;

  OpenSpans(Journal intake, Assembler.Context context) {
    this.intake = intake;
    this.context = context;
    meters = context.meters();
    buffer =
        new TurnBuffer(
            intake,
            context.dialects(),
            context.settings().memoryBytes(),
            meters.readBack::increment);
  }

  /** Returns false if the record is a copy of one that the turn has. */
  boolean add(OpenTurn turn, IntakeReader.Incoming incoming, List<Item> spans) {
    Slice bytes = incoming.entry().bytes().view();
    if (!turn.hold(
        new OpenTurn.Held(
            incoming.origin(), incoming.entry().offset(), bytes.length(), spans.size()))) {
      return false;
    }
    if (incoming.record().kind() == IntakeRecord.Kind.MESSAGES) {
      TurnLogs.index(turn, incoming);
    } else if (incoming.record().kind() == IntakeRecord.Kind.DROPPED) {
      turn.dropped = turn.dropped == null ? new DroppedSpans() : turn.dropped;
      turn.dropped.add(incoming.record().payload());
      turn.sawEntry = true;
    }
    for (int i = spans.size() - 1; i >= 0 && !turn.sawEntry; i--) {
      turn.sawEntry = SpanView.isEntry(spans.get(i));
    }
    context.responses().learn(turn.key, spans, context.dialects());
    meters.recovered.increment(incoming.replayed() ? spans.size() : 0);
    meters.openSpans.addAndGet(spans.size());
    meters.openBytes.addAndGet(bytes.length());
    buffer.add(turn, bytes);
    return true;
  }

  /** The returned spans share one buffer, which the next call overwrites. */
  Borrowed<List<Span>> read(OpenTurn turn, List<OpenTurn.Held> records) throws IOException {
    if (lastRead != null) {
      lastRead.unload();
    }
    Borrowed<List<Span>> spans = buffer.spans(turn, records);
    lastRead = turn.reader;
    reportArrivals(turn, spans.view());
    context.responses().markRepeats(turn.key, spans.view());
    return spans;
  }

  /**
   * This does the same for a turn's history. It adds the turn's dropped spans to that, and mends
   * the tree.
   */
  List<Span> read(
      OpenTurn turn, List<OpenTurn.Held> records, TurnHistory history, ClosedTurns closed)
      throws IOException {
    Optional.ofNullable(turn.dropped).ifPresent(history.dropped::add);
    return history.dropped.reparent(read(turn, records).view(), history, closed);
  }

  TurnLogs logs(OpenTurn turn) {
    return new TurnLogs(turn, intake);
  }

  /** Tells the Arrivals page of the spans that are read for the first time. */
  private void reportArrivals(OpenTurn turn, List<Span> spans) {
    long seen = 0;
    for (int from = 0, to = 0; from < spans.size(); from = to) {
      Envelope envelope = spans.get(from).envelope();
      int unreported = 0;
      int recognised = 0;
      for (; to < spans.size() && spans.get(to).envelope() == envelope; to++) {
        Facts facts = spans.get(to).facts();
        if (facts.isSpan() && seen++ >= turn.reported) {
          unreported++;
          recognised += facts.type() == SpanType.OTHER ? 0 : 1;
        }
      }
      if (unreported > 0) {
        context.arrivals().came(turn.key.project(), envelope, unreported, recognised);
      }
    }
    turn.reported = Math.max(turn.reported, seen);
  }

  /** Takes the turn's oldest records out of it. */
  void remove(OpenTurn turn, List<OpenTurn.Held> oldest) {
    for (OpenTurn.Held record : oldest) {
      meters.openSpans.addAndGet(-record.spans());
      meters.openBytes.addAndGet(-record.bytes());
    }
    buffer.forget(turn);
    if (turn.reader != null) {
      turn.reader.unload();
    }
    turn.drop(oldest);
  }

  /** Takes this assembler's present share of the node's memory for open turns. */
  void shareMemory() {
    buffer.resize(
        context.settings().memoryBytes() / Math.max(1, context.assemblerCount().getAsInt()));
  }
}
