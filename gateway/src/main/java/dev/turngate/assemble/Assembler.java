package dev.turngate.assemble;

import dev.turngate.dialect.Dialects;
import dev.turngate.journal.Journal;
import dev.turngate.journal.SetAside;
import dev.turngate.otlp.Item;
import dev.turngate.receive.Arrivals;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.route.Routes;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.TurnState;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Turns one partition of the intake journal into records of the turn journal. One thread owns it
 * and every object that it creates, and calls {@link #step} in a loop.
 *
 * <p>Nothing in memory is needed after a crash, because {@link Recovery} finds it again in the
 * journals.
 */
public final class Assembler implements AutoCloseable {
  public static final String CURSOR = "assemble";

  /** About how many bytes one step reads, and how many wait to be written. */
  static final int STEP_BYTES = 4 << 20;

  /**
   * What a node's assemblers have in common.
   *
   * @param lateBytes how much of one partition of the turn journal may be kept only for late spans.
   *     Large open turns may take as much of the intake
   * @param stalledBytes how much of it may be kept for stalled turns
   * @param assemblerCount how many assemblers share the memory
   * @param cutOff whether senders cannot reach the journal, so that their silence means nothing
   * @param savesRoom whether records may stay in the turn journal long enough for their size to
   *     matter
   */
  public record Context(
      Dialects dialects,
      TurnSettings settings,
      Arrivals arrivals,
      Supplier<Routes> routes,
      LongSupplier lateBytes,
      LongSupplier stalledBytes,
      IntSupplier assemblerCount,
      BooleanSupplier cutOff,
      BooleanSupplier savesRoom,
      Clock clock,
      Callers callers,
      SeenResponses responses,
      SetAside setAside,
      AssemblyMeters meters) {
    TurnState stateOf(TurnUpdate update, long nowMillis) {
      return callers.stateOf(update.key.project(), update.turn, nowMillis, settings.idleTimeout());
    }
  }

  private final Context context;
  private final Recovery recovery;
  private final AssemblyClock clock;
  private final OpenTurns open;
  private final OpenSpans spans;
  private final RecentDrops recentDrops;
  private final ClosedTurns closed;
  private final TurnJournalWriter writer;
  private final Previewer previewer;
  private final Alerter alerter;
  private final IntakeReader reader;
  private final Releaser releaser;
  private final Checkpointer checkpointer;
  private boolean wasCutOff;

  /**
   * Unless the intake journal is shared, the assembler must be created before anything is appended.
   */
  public Assembler(Journal intake, Journal turns, Context context) throws IOException {
    this.context = context;
    Journal.Cursor intakeCursor = intake.cursor(CURSOR, intake.start());
    Journal.Cursor turnsCursor = turns.cursor(CURSOR, turns.start());
    recovery = new Recovery(intake, intakeCursor, turns.read(turnsCursor.offset()));
    clock = new AssemblyClock(context.clock(), recovery.mode.startMillis(context.clock()));
    open = new OpenTurns(context.settings(), context.meters());
    spans = new OpenSpans(intake, context);
    recentDrops = new RecentDrops(intake, 200L * context.settings().maxTurns());
    closed = new ClosedTurns(turns, turnsCursor, context.settings(), context.callers());
    writer = new TurnJournalWriter(intake, turns, closed, clock, context.savesRoom());
    previewer = new Previewer(spans, closed, writer, context, clock);
    alerter = new Alerter(open, spans, closed, writer, context);
    reader =
        new IntakeReader(
            intake,
            intakeCursor.offset(),
            recovery,
            clock,
            this::hold,
            new SignalForwarder(writer, context.routes(), context.meters().scores),
            context.setAside());
    releaser =
        new Releaser(
            open,
            spans,
            closed,
            writer,
            previewer,
            new Publisher(closed, writer, alerter, context),
            new FailingTurns(intake, writer, closed, context.setAside()),
            context);
    checkpointer =
        new Checkpointer(intake, intakeCursor, recovery.mode, open, closed, writer, context);
  }

  /**
   * Does a bounded amount of work, and returns whether more is waiting. It is safe to call again
   * after an exception.
   */
  public boolean step() throws IOException {
    if (recovery.readEarlierRevisions(closed)) {
      return true;
    }
    writer.flush();
    clock.tick();
    boolean caughtUp = reader.read();
    // No turn closes during a replay, so where the cursor happened to be cannot split one.
    if (recovery.finishAt(reader.position()) && sendersCanReachUs()) {
      if (caughtUp) {
        clock.catchUp();
      }
      closed.expire(clock.nowMillis(), context.lateBytes().getAsLong(), open::has);
      alerter.checkDue(clock.nowMillis());
      releaser.releaseDue(clock.nowMillis());
      if (caughtUp) {
        previewer.previewDue();
      }
      if (checkpointer.isDue(clock.nowMillis())) {
        spans.shareMemory();
        checkpointer.checkpoint(clock.nowMillis(), reader.position(), caughtUp);
      }
    }
    open.publishCount();
    reader.publishPosition();
    return !caughtUp;
  }

  private void hold(TurnKey key, IntakeReader.Incoming incoming) {
    if (incoming.record().kind() == IntakeRecord.Kind.DROPPED
        && !open.has(key)
        && !closed.knows(key)) {
      recentDrops.add(key, incoming.record().payload());
      return;
    }
    recentDrops.opened(key, clock.nowMillis());
    List<Item> items = incoming.spans(); // If this throws, no turn has been opened.
    OpenTurn turn = open.open(key, clock.nowMillis());
    if (spans.add(turn, incoming, items)) {
      open.grew(turn, clock.nowMillis());
      previewer.grew(turn);
      alerter.grew(turn);
    }
  }

  /** When an outage ends, the open turns get fresh deadlines. */
  private boolean sendersCanReachUs() {
    boolean cutOff = context.cutOff().getAsBoolean();
    if (wasCutOff && !cutOff) {
      clock.catchUp();
      for (OpenTurn turn : open.all()) {
        open.grew(turn, clock.nowMillis());
        alerter.grew(turn);
      }
    }
    wasCutOff = cutOff;
    return !cutOff;
  }

  /** Returns when there is new intake, or when the time is up. */
  public void await(Duration timeout) throws InterruptedException {
    reader.await(timeout);
  }

  /** Any thread may call this. */
  public long lagBytes() {
    return reader.lagBytes();
  }

  /** Call it after the last step. It saves nothing. */
  @Override
  public void close() {
    open.all().forEach(turn -> spans.remove(turn, List.copyOf(turn.records)));
    open.clear();
    reader.close();
    recovery.close();
  }
}
