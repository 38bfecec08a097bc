package dev.turngate.assemble;

import dev.turngate.assemble.OpenTurns.Due;
import dev.turngate.assemble.OpenTurns.Reason;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.SpanView;
import dev.turngate.receive.Arrivals;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.route.Routes;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Passage;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Reads the intake journal, keeps the open turns, and releases each when it is due.
 *
 * <p>Nothing in memory is needed after a crash: a {@link Replay} finds it again. Nothing closes
 * meanwhile, and the turns that it finds get fresh deadlines: while the gateway was down, a
 * sender's silence meant nothing. After it, deadlines run on arrival time, so falling behind splits
 * no turn either. A shared journal was open to senders all along, so there all of it runs on
 * arrival time.
 */
public final class Assembler implements AutoCloseable {
  public static final String CURSOR = "assemble";
  private static final int STEP_BYTES = 4 << 20;
  private static final long CHECKPOINT_MILLIS = 1000;

  private final Journal intake;
  private final Clock clock;
  private final Journal.Cursor cursor;
  private final Journal.Reader reader;
  private final Context context;
  private final OpenTurns open;
  private final TurnBuffer buffer;
  private final ClosedTurns closed;
  private final Outbox outbox;
  private final Previews previews;

  private final Supplier<Routes> routes;

  private final AssemblyMeters meters;

  private final Replay replay;

  private int countedTurns;

  private boolean wasCutOff;
  private long wallMillis;
  private long setBackMillis;
  private long nowMillis;
  private long checkpointMillis;
  private volatile long position;

  /**
   * What a node's assemblers have in common.
   *
   * @param lateBytes how much of one partition of the turn journal may be kept only for late spans
   * @param sharers how many assemblers share the memory
   * @param cutOff whether senders cannot reach the journal, so that their silence means nothing
   */
  public record Context(
      Dialects dialects,
      TurnSettings settings,
      Arrivals arrivals,
      Supplier<Routes> routes,
      LongSupplier lateBytes,
      IntSupplier sharers,
      BooleanSupplier cutOff,
      Clock clock,
      AssemblyMeters meters) {}

  /** Unless the intake journal is shared, it must be made before anything is appended. */
  public Assembler(Journal intake, Journal turns, Context context) throws IOException {
    this.intake = intake;
    this.context = context;
    clock = context.clock();
    meters = context.meters();
    routes = context.routes();
    cursor = intake.cursor(CURSOR, intake.start());
    reader = intake.read(cursor.offset());
    position = reader.position();

    Journal.Cursor kept = turns.cursor(CURSOR, turns.start());
    replay = new Replay(intake, cursor, turns.read(kept.offset()));
    open = new OpenTurns(context.settings());
    buffer =
        new TurnBuffer(
            intake,
            context.dialects(),
            context.settings().memoryBytes(),
            meters.readBack::increment);
    closed = new ClosedTurns(turns, kept, context.settings());
    outbox = new Outbox(turns, closed);
    nowMillis = intake.isShared() ? 0 : clock.millis();
    previews = new Previews(nowMillis);
  }

  /** For any thread. */
  public long lagBytes() {
    return intake.bytesBetween(Math.max(position, replay.end()), intake.end());
  }

  /**
   * Does a bounded amount of work, and returns whether more is waiting. Safe to repeat on error.
   */
  public boolean step() throws IOException {
    if (replay.recall(closed, STEP_BYTES)) {
      return true;
    }
    outbox.flush();
    tick();
    long end = intake.end();
    read();
    boolean caughtUp = reader.position() >= end;
    if (reader.position() >= replay.end() && isInTouch()) {
      replay.finish();
      nowMillis = caughtUp ? Math.max(nowMillis, wallMillis + setBackMillis) : nowMillis;
      closed.expire(nowMillis, context.lateBytes().getAsLong());
      releaseDue();
      if (caughtUp && routes.get().store() != null) {
        preview();
      }
      // A checkpoint looks at every open turn, so the more there are, the rarer it is.
      if (nowMillis - checkpointMillis >= Math.max(CHECKPOINT_MILLIS, open.all().size() / 5)) {
        checkpoint(caughtUp);
      }
    }
    meters.openTurns.addAndGet(open.all().size() - countedTurns);
    countedTurns = open.all().size();
    position = reader.position();
    return !caughtUp;
  }

  /** After an outage, the open turns get fresh deadlines. */
  private boolean isInTouch() {
    boolean cutOff = context.cutOff().getAsBoolean();
    if (wasCutOff && !cutOff) {
      nowMillis = Math.max(nowMillis, wallMillis + setBackMillis);
      open.all().forEach(turn -> open.grew(turn, nowMillis));
    }
    wasCutOff = cutOff;
    return !cutOff;
  }

  /** A clock that is set back must not stop the deadlines until it has caught up. */
  private void tick() {
    long before = wallMillis;
    wallMillis = clock.millis();
    setBackMillis += Math.max(0, before - wallMillis);
  }

  /** Returns when there is new intake, or when the time is up. */
  public void await(Duration timeout) throws InterruptedException {
    reader.await(timeout);
  }

  private void read() throws IOException {
    for (long bytes = 0; bytes < STEP_BYTES; ) {
      Journal.Entry entry = reader.peek();
      if (entry == null) {
        return;
      }
      bytes += entry.bytes().length();
      accept(entry);
      reader.advance();
    }
  }

  private void accept(Journal.Entry entry) {
    IntakeRecord record = IntakeRecord.decode(entry.bytes());
    var key = new TurnKey(record.project().intern(), record.traceId());
    boolean replayed = entry.offset() < replay.end();
    boolean copy = record.origin() != IntakeRecord.ORIGINAL;
    long origin = copy ? record.origin() : entry.offset();
    if (replayed ? replay.covers(key, origin) : copy) {
      return;
    }
    long arrival = Math.min(record.arrivalMillis(), wallMillis) + setBackMillis;
    nowMillis = replayed && !intake.isShared() ? nowMillis : Math.max(nowMillis, arrival);
    switch (record.kind()) {
      case SPANS, AMENDMENTS, TRACE_METADATA -> hold(key, record, origin, entry);
      case LOGS -> pass(Signal.LOGS, key, record, origin);
      case METRICS -> pass(Signal.METRICS, key, record, origin);
    }
  }

  private void pass(Signal signal, TurnKey key, IntakeRecord record, long origin) {
    int count = signal.count(Requests.items(record.payload()));
    Compressed body = Compressed.of(record.payload());
    outbox.add(
        List.of(
            new Passage(
                signal,
                key,
                nowMillis,
                origin,
                intake.end(),
                routes.get().judge(key.project()),
                count,
                body)));
  }

  private void hold(TurnKey key, IntakeRecord record, long origin, Journal.Entry entry) {
    List<Item> spans =
        record.kind() == IntakeRecord.Kind.TRACE_METADATA
            ? List.of()
            : Requests.items(record.payload());
    OpenTurn turn = open.open(key, nowMillis);
    if (turn.hold(
        new OpenTurn.Held(origin, entry.offset(), entry.bytes().length(), spans.size()))) {
      for (int i = spans.size() - 1; i >= 0 && !turn.sawEntry; i--) {
        turn.sawEntry = SpanView.isEntry(spans.get(i));
      }
      meters.recovered.increment(entry.offset() < replay.end() ? spans.size() : 0);
      meters.openSpans.addAndGet(spans.size());
      meters.openBytes.addAndGet(entry.bytes().length());
      buffer.add(turn, entry.bytes());
      open.grew(turn, nowMillis);
      previews.grew(turn);
    }
  }

  /** Reads them, and reports those that are read for the first time. */
  private List<Span> spans(OpenTurn turn, List<OpenTurn.Held> part) throws IOException {
    List<Span> spans = buffer.spans(turn, part);
    long seen = 0;
    for (int from = 0, to = 0; from < spans.size(); from = to) {
      Envelope envelope = spans.get(from).item().envelope();
      int news = 0;
      int recognised = 0;
      for (; to < spans.size() && spans.get(to).item().envelope() == envelope; to++) {
        Facts facts = spans.get(to).facts();
        if (facts.isSpan() && seen++ >= turn.reported) {
          news++;
          recognised += facts.type() == SpanType.OTHER ? 0 : 1;
        }
      }
      if (news > 0) {
        context.arrivals().came(turn.key.project(), envelope, news, recognised);
      }
    }
    turn.reported = Math.max(turn.reported, seen);
    return spans;
  }

  /** A turn that has been released is in the store for good, and does not open there again. */
  private void preview() throws IOException {
    for (OpenTurn turn : previews.due(nowMillis)) {
      List<Span> spans = closed.knows(turn.key) ? List.of() : spans(turn, turn.records);
      if (spans.size() > turn.previewed) {
        List<Span> unseen = spans.subList(turn.previewed, spans.size());
        List<Revision> revisions =
            new Release(turn, spans, closed, routes.get(), context.dialects())
                .preview(unseen, nowMillis, intake.end());
        turn.previewed = revisions.isEmpty() ? turn.previewed : spans.size();
        outbox.add(revisions);
      }
    }
    outbox.flush();
  }

  private void releaseDue() throws IOException {
    for (Due due; (due = open.nextDue(nowMillis)) != null; ) {
      long worthMillis =
          due.reason() == Reason.WHOLE
              ? due.turn().worthAmendingAt(closed.spans(due.turn().key))
              : 0;
      if (worthMillis > nowMillis) {
        open.postpone(due.turn(), worthMillis);
      } else if (!release(due.turn(), due.reason())) {
        open.isNotWhole(due.turn());
      } else if (outbox.bytes() >= STEP_BYTES || !due.turn().records.isEmpty()) {
        // The rest of a turn is set against its earlier parts, which must be readable by then.
        outbox.flush();
      }
    }
    outbox.flush();
  }

  private boolean release(OpenTurn turn, Reason reason) throws IOException {
    if (reason == Reason.WHOLE && !turn.sawEntry && !closed.knows(turn.key)) {
      return false;
    }
    List<OpenTurn.Held> part = turn.nextPart();
    List<Span> spans = spans(turn, part);
    if (!spans.isEmpty()) { // They are all gone only if the disk damaged them.
      var release = new Release(turn, spans, closed, routes.get(), context.dialects());
      if (reason == Reason.WHOLE && !release.isReady()) {
        return false;
      }
      boolean goesOn = reason == Reason.SIZE || reason == Reason.AGE;
      var kind = goesOn ? Revision.Kind.PART : Revision.Kind.CLOSED;
      long last = part.get(part.size() - 1).origin();
      outbox.add(release.revisions(kind, nowMillis, last, intake.end()));
      meters.assembled.increment(release.freshSpans());
      meters.duplicate.increment(release.repeatedSpans());
      meters.unrouted.increment(release.isUnrouted() ? 1 : 0);
      meters.closed(reason);
      release.count(meters.agents, kind);
    }
    for (OpenTurn.Held record : part) {
      meters.openSpans.addAndGet(-record.spans());
      meters.openBytes.addAndGet(-record.bytes());
    }
    buffer.forget(turn);
    previews.released(turn);
    turn.drop(part);
    open.shrank(turn);
    return true;
  }

  /** Only with an empty outbox: the cursor passes records whose revisions must be durable. */
  private void checkpoint(boolean caughtUp) throws IOException {
    buffer.resize(context.settings().memoryBytes() / Math.max(1, context.sharers().getAsInt()));
    checkpointMillis = nowMillis;
    try {
      long offset =
          Compaction.run(open.all(), intake, reader.position(), caughtUp || !intake.isShared());
      cursor.commit(offset, replay.note(open.all()));
    } finally {
      closed.release(cursor.offset()); // On a full disk, this is what makes room.
    }
  }

  /** After the last step. */
  @Override
  public void close() {
    for (OpenTurn turn : open.all()) {
      buffer.forget(turn);
      meters.openSpans.addAndGet(-turn.spans);
      meters.openBytes.addAndGet(-turn.bytes);
    }
    meters.openTurns.addAndGet(-countedTurns);
    reader.close();
    replay.close();
  }
}
