package dev.turngate.bench;

import dev.turngate.journal.Disk;
import dev.turngate.journal.Scratch;
import dev.turngate.load.Child;
import dev.turngate.load.GatewayProcess;
import dev.turngate.load.Http;
import dev.turngate.load.HttpLink;
import dev.turngate.load.LoadTest;
import dev.turngate.load.Prose;
import dev.turngate.load.Sink;
import dev.turngate.load.Trial;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code bench-scale} command. docs/performance.md has the method. */
@Command(
    name = "bench-scale",
    showDefaultValues = true,
    description =
        "Measure what ten times as much costs, how long a start takes, and the disk's own sync.")
public final class Scale implements Callable<Integer> {
  enum Measure {
    OPEN,
    STORED,
    LATE,
    START,
    SYNC
  }

  private static final int TURNS_PER_REQUEST = 100;
  private static final int CALLS_PER_OPEN_TURN = 4;
  private static final int PROMPT_CHARS = 6000;
  private static final int SPANS_PER_PIECE = 100;
  private static final int MILLIS_PER_PIECE = 60;
  private static final int LEAN_REQUEST_BYTES = 220_000;

  @Parameters(
      paramLabel = "MEASURE",
      description = "open, stored, late, start or sync; by default all.")
  List<Measure> measures = List.of(Measure.values());

  @Option(names = "--percent", description = "Of the full sizes.")
  int percent = 100;

  private final SplittableRandom random = new SplittableRandom(1);
  private long nextTurn = 1;

  /** Sends some spans, and returns how many once they are delivered. */
  private interface Job {
    long run() throws IOException, InterruptedException;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    for (Measure measure : measures) {
      try (var scratch = Scratch.create("turngate-scale-")) {
        switch (measure) {
          case OPEN -> open(scratch.folder());
          case STORED -> stored(scratch.folder());
          case LATE -> late(scratch.folder());
          case START -> start(scratch.folder());
          case SYNC -> sync(scratch.folder());
        }
      }
    }
    return 0;
  }

  private int sized(int full) {
    return Math.max(1, full / 100 * percent);
  }

  private void open(Path folder) throws IOException, InterruptedException {
    try (var sink = new Sink();
        var gateway =
            new GatewayProcess(
                folder,
                "turns: {grace: 200ms}\nexporters: {%s}".formatted(sink.exporter("zstd", false)),
                List.of("-Xmx256m"))) {
      int few = sized(10_000);
      holdOpen(gateway, sink, 5 * few);
      compare(
          "open turns",
          few,
          cost(gateway, () -> holdOpen(gateway, sink, few)),
          cost(gateway, () -> holdOpen(gateway, sink, 10 * few)));
    }
  }

  /** The calls of every turn, then each turn's agent. Throws if one is lost or split. */
  private long holdOpen(GatewayProcess gateway, Sink sink, int turns)
      throws IOException, InterruptedException {
    long first = nextTurn;
    nextTurn += turns;
    long spans = turns * (CALLS_PER_OPEN_TURN + 1L);
    long goal = sink.spans() + spans;
    long closed = gateway.metric("turns_closed_total");
    for (int id = CALLS_PER_OPEN_TURN + 1; id >= 1; id--) {
      if (id == 1) {
        expect("open turns", turns, () -> gateway.metric("turns_open "));
      }
      for (long from = first; from < nextTurn; from += TURNS_PER_REQUEST) {
        long spanId = id;
        send(
            gateway,
            LongStream.range(from, Math.min(nextTurn, from + TURNS_PER_REQUEST))
                .mapToObj(turn -> span(turn, spanId, spanId == 1 ? 200 : PROMPT_CHARS)));
      }
    }
    expect("spans at the sink", goal, sink::spans);
    expect("closed turns", closed + turns, () -> gateway.metric("turns_closed_total"));
    return spans;
  }

  private void stored(Path folder) throws IOException, InterruptedException {
    try (var gateway =
        new GatewayProcess(folder, "turns: {grace: 100ms, late_window: 10s}", List.of())) {
      int few = sized(20_000);
      var history = new History();
      history.fill(gateway, few);
      double small = cost(gateway, () -> history.fill(gateway, few / 2));
      history.fill(gateway, 9L * few - few / 2);
      compare("stored turns", few, small, cost(gateway, () -> history.fill(gateway, few / 2)));
    }
  }

  private void late(Path folder) throws IOException, InterruptedException {
    try (var gateway = new GatewayProcess(folder, "turns: {grace: 1ms}", List.of())) {
      int few = Math.max(SPANS_PER_PIECE, sized(5000));
      grow(gateway, 5 * few);
      compare(
          "spans of one turn",
          few,
          cost(gateway, () -> grow(gateway, few)),
          cost(gateway, () -> grow(gateway, 10 * few)));
    }
  }

  /** The agent comes first, so the turn is whole, and closes, before every further piece. */
  private long grow(GatewayProcess gateway, int spans) throws IOException, InterruptedException {
    long turn = nextTurn++;
    long goal = gateway.stored() + spans;
    for (long from = 1; from <= spans; from += SPANS_PER_PIECE) {
      send(
          gateway,
          LongStream.range(from, Math.min(spans + 1, from + SPANS_PER_PIECE))
              .mapToObj(id -> span(turn, id, 200)));
      Thread.sleep(MILLIS_PER_PIECE);
    }
    expect("stored spans", goal, gateway::stored);
    return spans;
  }

  private Item span(long turn, long id, int chars) {
    return History.span(
        turn,
        id,
        id == 1 ? "invoke_agent" : "chat",
        "gen_ai.input.messages",
        "[" + Prose.message("user", Prose.any(chars, random)) + "]");
  }

  private static void send(GatewayProcess gateway, Stream<Item> spans)
      throws IOException, InterruptedException {
    new HttpLink(gateway.url()).deliver(Requests.encode(spans.toList()));
  }

  static void expect(String what, long wanted, Trial.Count count)
      throws IOException, InterruptedException {
    long found = Trial.await(count, wanted);
    if (found != wanted) {
      throw new IOException("expected " + wanted + " " + what + ", and found " + found);
    }
  }

  private static double cost(Child gateway, Job job) throws IOException, InterruptedException {
    Duration before = gateway.cpu();
    long spans = job.run();
    return gateway.cpu().minus(before).toNanos() / 1e3 / spans;
  }

  private static void compare(String what, long few, double small, double large) {
    LoadTest.print(
        "%s: %.1f us of CPU per span with %,d, %.1f us with %,d: %.2fx",
        what, small, few, large, 10 * few, large / small);
  }

  private void start(Path folder) throws IOException, InterruptedException {
    var micros = new Histogram(3);
    for (int i = 0; i < Math.max(1, percent / 20); i++) {
      long began = System.nanoTime();
      try (var gateway = new GatewayProcess(Files.createTempDirectory(folder, ""), "", List.of())) {
        Http.get(gateway.url().resolve("/readyz"));
        micros.recordValue((System.nanoTime() - began) / 1000);
      }
    }
    LoadTest.print(
        "start to ready: median %,.0f ms, most %,.0f ms",
        Trial.millis(micros, 50), Trial.millis(micros, 100));
  }

  private void sync(Path folder) throws IOException, InterruptedException {
    var micros = new Histogram(3);
    try (var file = Disk.open(folder.resolve("probe"))) {
      for (int i = 0; i < sized(400); i++) {
        long began = System.nanoTime();
        file.write(ByteBuffer.allocate(LEAN_REQUEST_BYTES));
        file.force(false);
        micros.recordValue((System.nanoTime() - began) / 1000);
        Thread.sleep(15);
      }
    }
    LoadTest.print(
        "append and sync of a lean request: p50 %.1f ms, p99 %.1f ms",
        Trial.millis(micros, 50), Trial.millis(micros, 99));
  }
}
