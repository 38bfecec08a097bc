package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.journal.SetAside;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Reads the intake journal, skips what was handled before a restart, and hands each other record
 * on.
 */
final class IntakeReader implements AutoCloseable {
  /**
   * A record that is due. Its bytes belong to the journal's reader.
   *
   * @param origin the offset that it was first written at, which differs from the entry's for a
   *     copy
   * @param replayed whether it arrived before this assembler started
   */
  record Incoming(IntakeRecord record, Journal.Entry entry, long origin, boolean replayed) {
    List<Item> spans() {
      return record.hasSpans() ? Requests.items(record.payload()) : List.of();
    }
  }

  private final Journal intake;
  private final Journal.Reader reader;
  private final Recovery recovery;
  private final AssemblyClock clock;
  private final BiConsumer<TurnKey, Incoming> onSpans;
  private final SignalForwarder forwarder;
  private final SetAside setAside;

  /** How often the record at the reader's position has failed. */
  private int failures;

  private volatile long publishedPosition;

  IntakeReader(
      Journal intake,
      long from,
      Recovery recovery,
      AssemblyClock clock,
      BiConsumer<TurnKey, Incoming> onSpans,
      SignalForwarder forwarder,
      SetAside setAside) {
    this.setAside = setAside;
    this.intake = intake;
    this.recovery = recovery;
    this.clock = clock;
    this.onSpans = onSpans;
    this.forwarder = forwarder;
    reader = intake.read(from);
    publishedPosition = reader.position();
  }

  /**
   * Reads one step's worth, and returns whether that reached what was the journal's end when it
   * began.
   */
  boolean read() throws IOException {
    long end = intake.end();
    long bytes = 0;
    for (Journal.Entry entry;
        bytes < Assembler.STEP_BYTES && (entry = reader.peek()) != null;
        reader.advance()) {
      bytes += entry.bytes().view().length();
      acceptOrSetAside(entry);
    }
    return reader.position() >= end;
  }

  private void acceptOrSetAside(Journal.Entry entry) throws IOException {
    Slice bytes = entry.bytes().view();
    try {
      accept(entry);
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
      if (!SetAside.isHopeless(e, ++failures, bytes.length())) {
        throw new IOException("cannot read an intake record: " + e, e);
      }
      setAside.keep(
          "intake-" + entry.offset() + "-" + Integer.toHexString(bytes.crc32c()),
          e,
          file -> IntakeRecord.decode(bytes).payload().writeTo(file));
    }
    failures = 0;
  }

  private void accept(Journal.Entry entry) {
    IntakeRecord record = IntakeRecord.decode(entry.bytes().view());
    var key = new TurnKey(record.project().intern(), record.traceId());
    boolean replayed = entry.offset() < recovery.end();
    boolean isCopy = record.origin() != IntakeRecord.ORIGINAL;
    long origin = isCopy ? record.origin() : entry.offset();
    // Outside a replay, a copy is one that this assembler made itself.
    if (replayed ? recovery.covers(key, origin) : isCopy) {
      return;
    }
    if (!replayed || recovery.mode.replaysTime()) {
      clock.advanceTo(record.arrivalMillis());
    }
    switch (record.kind()) {
      case SPANS, AMENDMENTS, TRACE_METADATA, MESSAGES, DROPPED ->
          onSpans.accept(key, new Incoming(record, entry, origin, replayed));
      case LOGS -> forwarder.forward(Signal.LOGS, key, record.payload(), origin);
      case SCORES -> forwarder.forwardScores(key, record.payload(), origin);
      case ROUTED_SCORES -> forwarder.forwardRouted(key, record.payload(), origin);
      case METRICS -> forwarder.forward(Signal.METRICS, key, record.payload(), origin);
    }
  }

  long position() {
    return reader.position();
  }

  /** Lets {@link #lagBytes} show what has been read, once all that follows from it is done. */
  void publishPosition() {
    publishedPosition = reader.position();
  }

  /** Any thread may call this. */
  long lagBytes() {
    return intake.bytesBetween(Math.max(publishedPosition, recovery.end()), intake.end());
  }

  void await(Duration timeout) throws InterruptedException {
    reader.await(timeout);
  }

  @Override
  public void close() {
    reader.close();
  }
}
