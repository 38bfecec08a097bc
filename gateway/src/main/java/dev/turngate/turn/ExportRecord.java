package dev.turngate.turn;

import dev.turngate.journal.NewerRecordException;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.proto.JournalProto;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;

/** What the turn journal holds: spans of a turn, or logs or metrics on their way through. */
public sealed interface ExportRecord permits Revision, SignalRecord {
  Signal signal();

  TurnKey key();

  long timeMillis();

  /** Every intake record with this key up to this offset is in the turn journal. */
  long coveredIntake();

  /**
   * Returns where the intake journal ended when this record was made. A replay from there on needs
   * nothing of the record.
   */
  long intakeEnd();

  /** How many spans, log records or metric points the body has. */
  int count();

  /**
   * Returns the exporters that the record was routed to, each with the id of the privacy that
   * applies there.
   */
  Map<String, Integer> destinations();

  /** An export request. */
  Compressed body();

  default ByteBuffer encode() {
    return ExportRecordCodec.encode(this);
  }

  /** Amendments were counted when they were new, and previews will be. */
  static long countNew(Collection<? extends ExportRecord> records) {
    return records.stream()
        .filter(each -> !(each instanceof Revision revision) || revision.kind().isFirstDelivery())
        .mapToLong(ExportRecord::count)
        .sum();
  }

  /** Reads an encoded record's signal, at a fraction of the cost of decoding it. */
  static Signal signalOf(Slice bytes) {
    int field = JournalProto.ExportRecord.SIGNAL_FIELD_NUMBER;
    return NewerRecordException.choose(Signal.values(), new Fields(bytes, field).number(field));
  }

  /** The returned record has its own copy of the bytes. */
  static ExportRecord decode(Slice bytes) {
    return ExportRecordCodec.decode(bytes);
  }
}
