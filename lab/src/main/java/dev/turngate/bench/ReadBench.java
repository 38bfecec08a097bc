package dev.turngate.bench;

import dev.turngate.journal.Scratch;
import dev.turngate.load.GatewayProcess;
import dev.turngate.load.Http;
import dev.turngate.load.HttpLink;
import dev.turngate.load.Prose;
import dev.turngate.load.Senders;
import dev.turngate.load.ShortTurns;
import dev.turngate.load.Workload;
import dev.turngate.otlp.Text;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code bench-reads} command. docs/performance.md has the method. */
@Command(
    name = "bench-reads",
    showDefaultValues = true,
    description =
        "Fill a scratch store, and time the dashboard's reads, at rest and during ingest.")
public final class ReadBench implements Callable<Integer> {
  private static final String CONFIG = "turns: {grace: 100ms, late_window: 10s}";

  private static final String SEARCH = "/v1/dashboard/search?limit=50&";
  private static final String SESSIONS = "/v1/agents/sessions";

  @Option(names = "--turns", description = "How many to store.")
  long turns = 1_000_000;

  @Option(names = "--tries", description = "Of each read.")
  int tries = 300;

  @Option(names = "--report-tries", description = "Of each usage report, which reads every turn.")
  int reportTries = 10;

  @Option(names = "--rate", description = "Lean spans a second, during ingest.")
  long rate = 10_000;

  private final SplittableRandom random = new SplittableRandom(2);

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (var scratch = Scratch.create("turngate-reads-");
        var gateway = new GatewayProcess(scratch.folder(), CONFIG, List.of())) {
      new History().fill(gateway, turns);
      System.out.printf(
          Locale.ROOT, "%,d turns in %,d MB%n", turns, gateway.storeBytes() / 1_000_000);
      measure(gateway.url());
      report("at rest", measure(gateway.url()));
      measure(gateway.url(), reportTries, ReadBench::reports);
      report("usage reports, at rest", measure(gateway.url(), reportTries, ReadBench::reports));
      var senders =
          new Senders(
              new HttpLink(gateway.url()),
              () -> new ShortTurns(Workload.Kind.LEAN, ShortTurns.USUAL_TURNS),
              2,
              rate);
      try {
        measure(gateway.url());
        report("during ingest", measure(gateway.url()));
      } finally {
        senders.stop();
      }
    }
    return 0;
  }

  /** For each kind of read, the requests that one try makes. */
  private Map<String, List<String>> reads() {
    long turn = random.nextLong(turns);
    long millis = History.START_MILLIS + turn * 1000;
    String[] words = Prose.any(60, random).split(" ", -1);
    String session = SESSIONS + "/" + History.session(turn);
    String longSession = SESSIONS + "/" + History.LONG_SESSION;
    Map<String, List<String>> reads = new LinkedHashMap<>();
    reads.put("list", List.of(SEARCH));
    reads.put(
        "list, from any point", List.of(SESSIONS + "?limit=50&after=" + History.session(turn)));
    reads.put("filter: agent_id", List.of(SESSIONS + "?agent_id=agent_" + random.nextInt(20)));
    reads.put(
        "filter: metadata",
        List.of(SESSIONS + "?metadata%5Buser.id%5D=user_" + random.nextInt(100)));
    reads.put(
        "filter: status, agent, model",
        List.of(
            SEARCH
                + "status=failed&agent=agent_"
                + random.nextInt(20)
                + "&model=model-"
                + random.nextInt(8)));
    reads.put(
        "filter: dates, model",
        List.of(SEARCH + "model=model-7&until_ms=" + millis + "&from_ms=" + (millis - 86_400_000)));
    reads.put("search: id", List.of(SEARCH + "q=" + History.trace(turn).hex()));
    reads.put("search: one word", List.of(SEARCH + "q=" + words[1]));
    reads.put("search: three letters", List.of(SEARCH + "q=" + Text.head(words[2], 3)));
    reads.put("search: phrase", List.of(SEARCH + "q=%22" + words[1] + "+" + words[2] + "%22"));
    reads.put(
        "filter: failed call of a tool",
        List.of(SEARCH + "failed_call=true&tool=tool" + random.nextInt(50)));
    reads.put("matches in the longest", List.of(longSession + "/matches?q=" + words[1]));
    reads.put(
        "search: three words, status",
        List.of(SEARCH + "status=failed&q=" + String.join("+", words[1], words[2], words[3])));
    reads.put(
        "open a session",
        List.of(
            session,
            session + "/turns?limit=100",
            session + "/turns/turn_" + History.trace(turn).hex() + "/spans"));
    reads.put("open the longest", List.of(longSession, longSession + "/turns?limit=100"));
    return reads;
  }

  private Map<String, Histogram> measure(URI gateway) throws IOException {
    return measure(gateway, tries, this::reads);
  }

  private static Map<String, List<String>> reports() {
    Map<String, List<String>> reads = new LinkedHashMap<>();
    for (String query :
        List.of(
            "by=metadata.user.id",
            "by=metadata.user.id&format=csv",
            "by=day&time_zone=Asia/Kolkata",
            "by=tool",
            "by=day&metadata%5Buser.id%5D=user_500",
            "by=agent&status=failed")) {
      reads.put(query, List.of("/v1/usage?" + query));
    }
    return reads;
  }

  private static Map<String, Histogram> measure(
      URI gateway, int times, Supplier<Map<String, List<String>>> reads) throws IOException {
    Map<String, Histogram> micros = new LinkedHashMap<>();
    for (int i = 0; i < times; i++) {
      for (var read : reads.get().entrySet()) {
        long began = System.nanoTime();
        for (String path : read.getValue()) {
          Http.get(gateway.resolve(path));
        }
        micros
            .computeIfAbsent(read.getKey(), name -> new Histogram(3))
            .recordValue((System.nanoTime() - began) / 1000);
      }
    }
    return micros;
  }

  private static void report(String when, Map<String, Histogram> micros) {
    System.out.printf("%n%-40s %8s %8s%n", when, "p50 ms", "p99 ms");
    micros.forEach(
        (name, times) ->
            System.out.printf(
                Locale.ROOT,
                "%-40s %8.1f %8.1f%n",
                name,
                times.getValueAtPercentile(50) / 1e3,
                times.getValueAtPercentile(99) / 1e3));
  }
}
