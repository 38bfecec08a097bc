package dev.turngate.testing;

import dev.turngate.access.Grant;
import dev.turngate.assemble.Assembler;
import dev.turngate.assemble.AssemblyMeters;
import dev.turngate.assemble.Callers;
import dev.turngate.assemble.SeenResponses;
import dev.turngate.assemble.TurnSettings;
import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Dialects;
import dev.turngate.journal.FileJournal;
import dev.turngate.journal.Journal;
import dev.turngate.journal.SetAside;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.privacy.Privacy;
import dev.turngate.receive.Arrivals;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.route.Route;
import dev.turngate.route.Routes;
import dev.turngate.route.Subscription;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.Revision;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The assembler between two real journals, stepped by the test itself. */
public final class Assembly implements AutoCloseable {
  public static final Duration GRACE = Duration.ofSeconds(6);
  public static final Duration IDLE = Duration.ofMinutes(10);
  public static final Duration LATE_WINDOW = Duration.ofHours(1);
  public static final TurnSettings DEFAULTS =
      new TurnSettings(GRACE, IDLE, LATE_WINDOW, Duration.ofHours(24), 64 << 20, 100_000);

  public final FakeClock clock = new FakeClock();
  public MeterRegistry meters;
  public FileJournal intake;
  public FileJournal turns;
  private final Path folder;
  private final TurnSettings settings;
  private final Routes routes;
  private final boolean previews;
  private Assembler assembler;
  private long seen;

  public Assembly(Path folder, TurnSettings settings) throws IOException {
    this(folder, settings, false);
  }

  public Assembly(Path folder, TurnSettings settings, boolean previews) throws IOException {
    routes =
        new Routes(
            List.of(new Route(null, null, Privacy.NONE, List.of("sessions"))),
            List.of(),
            Map.of("sessions", new Subscription.Store()));
    this.previews = previews;
    this.folder = folder;
    this.settings = settings;
    start();
  }

  public boolean cutOff;
  public long lateBytes = Long.MAX_VALUE;
  public String project = Grant.DEFAULT_PROJECT;

  /** Closing saves nothing, so to the assembler this is a crash. */
  public void restart() throws IOException {
    close();
    start();
  }

  public void start() throws IOException {
    meters = new SimpleMeterRegistry();
    intake = new FileJournal(folder.resolve("intake"), Long.MAX_VALUE, meters);
    turns = new FileJournal(folder.resolve("turns"), Long.MAX_VALUE, meters);
    assembler =
        new Assembler(
            intake,
            turns,
            new Assembler.Context(
                new Dialects(Conventions.DEFAULTS),
                settings,
                new Arrivals(clock),
                () -> routes,
                () -> lateBytes,
                () -> Long.MAX_VALUE,
                () -> 1,
                () -> cutOff,
                () -> false,
                clock,
                new Callers(),
                new SeenResponses(),
                new SetAside(folder, meters),
                new AssemblyMeters(meters)));
  }

  /** Appends spans of one trace, which the assembler has yet to read. */
  public void append(TestSpan... spans) {
    append(List.of(spans));
  }

  public void append(List<TestSpan> spans) {
    appendLater(spans).join();
  }

  /** This is the same without waiting, so that many share one sync. */
  public CompletableFuture<?> appendLater(List<TestSpan> spans) {
    var record =
        new IntakeRecord(
            IntakeRecord.Kind.SPANS,
            project,
            clock.millis(),
            TraceId.of(Slice.of(spans.get(0).proto().getTraceId().toByteArray())),
            IntakeRecord.ORIGINAL,
            0,
            Slice.of(TestSpan.request(spans).toByteArray()));
    return intake.append(List.of(record.encode()));
  }

  /** Lets time pass, and returns the revisions with spans that were written since the last call. */
  public List<Revision> after(Duration time) throws IOException {
    catchUp();
    clock.advance(time);
    catchUp();
    var revisions = new ArrayList<Revision>();
    Journal.Reader reader = turns.read(seen);
    for (Journal.Entry entry; (entry = reader.peek()) != null; reader.advance()) {
      seen = entry.next();
      if (ExportRecord.decode(entry.bytes().view()) instanceof Revision revision) {
        revisions.add(revision);
      }
    }
    revisions.removeIf(each -> each.isEmpty() || (!previews && each.kind() == Revision.Kind.OPEN));
    intake.trim();
    turns.trim();
    return revisions;
  }

  /** The next call of {@link #after} returns the revisions from this offset on. */
  public void rewind(long offset) {
    seen = offset;
  }

  private void catchUp() throws IOException {
    for (boolean more = true; more; ) {
      more = assembler.step();
    }
  }

  public double count(String counter, String... tags) {
    return meters.get("turngate." + counter).tags(tags).counter().count();
  }

  /** What a forwarding exporter would get. */
  public static List<Seen> forwarded(List<Revision> revisions) {
    return revisions.stream()
        .filter(revision -> revision.kind().isFirstDelivery() && !revision.release().isCopy())
        .flatMap(revision -> Seen.in(revision.body().plain()).stream())
        .toList();
  }

  @Override
  public void close() throws IOException {
    assembler.close();
    intake.close();
    turns.close();
  }
}
