package dev.turngate.bench;

import dev.turngate.journal.Scratch;
import dev.turngate.load.Child;
import dev.turngate.load.LoadTest;
import dev.turngate.load.Sink;
import dev.turngate.load.Traffic;
import dev.turngate.load.Trial;
import dev.turngate.load.Workload;
import dev.turngate.settings.ConfigException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code bench} command. docs/performance.md has the method. */
@Command(
    name = "bench",
    showDefaultValues = true,
    description =
        "Run servers in turn on the same load, each on one core, and compare what they cost.")
public final class Bench implements Callable<Integer> {
  private static final String ROW = "%-12s %9s %16s %17s %7s %7s %9s  %s";

  @Mixin Traffic traffic = new Traffic();

  @Parameters(
      arity = "1..*",
      paramLabel = "SERVER",
      description =
          "turngate, sessions, or a peer and its binary: collector=PATH, passthrough=PATH, rotel=PATH, phoenix=PATH.")
  List<String> servers = new ArrayList<>();

  @Option(names = "--runs", description = "Of each server, each in a new process.")
  int runs = 3;

  @Option(names = "--peer-warmup", description = "Seconds. Peers have no compiler to wait for.")
  int peerWarmupSeconds = 10;

  @Option(names = "--compression", description = "Towards the sink, at level 1.")
  String compression = "gzip";

  @Option(names = "--as-sent", description = "Turngate does not normalize.")
  boolean asSent;

  @Option(names = "--core", description = "For the servers. The load runs on the others.")
  int core = Runtime.getRuntime().availableProcessors() - 1;

  @Option(names = "--all-cores", description = "The servers share every core with the load.")
  boolean allCores;

  @Option(names = "--java-option", description = "For Turngate, as --java-option=-Xmx1g.")
  List<String> javaOptions = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    traffic.check();
    servers.forEach(Bench::contender);
    if (!allCores) {
      leaveCore();
    }
    LoadTest.print(
        ROW,
        "",
        "spans/s",
        "CPU us a span",
        "(least - most)",
        "ack p50",
        "p99 ms",
        "peak MiB",
        "spans");
    Map<String, List<Trial>> trials = new LinkedHashMap<>();
    // By turns, so that a slow spell of the machine falls on all.
    for (int run = 0; run < Math.max(1, runs); run++) {
      for (String server : servers) {
        trials.computeIfAbsent(server, first -> new ArrayList<>()).add(run(server));
      }
    }
    trials.forEach((server, all) -> report(server.split("=", 2)[0], all));
    return trials.values().stream().flatMap(List::stream).allMatch(Trial::lostNothing) ? 0 : 1;
  }

  private static Contender contender(String server) {
    return Stream.of(Contender.values())
        .filter(
            each ->
                server.matches(
                    each.name().toLowerCase(Locale.ROOT) + (each.isTurngate() ? "" : "=.+")))
        .findFirst()
        .orElseThrow(() -> new ConfigException(server + " is no server; see --help"));
  }

  private void leaveCore() throws IOException, InterruptedException {
    String others =
        IntStream.range(0, Runtime.getRuntime().availableProcessors())
            .filter(each -> each != core)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(","));
    var taskset =
        new ProcessBuilder("taskset", "-acp", others, Long.toString(ProcessHandle.current().pid()));
    if (taskset.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() != 0) {
      throw new IOException("taskset could not pin this process; the bench needs two cores");
    }
  }

  private Trial run(String server) throws IOException, InterruptedException {
    Contender contender = contender(server);
    var command =
        new ArrayList<String>(
            allCores ? List.of() : List.of("taskset", "-c", Integer.toString(core)));
    if (!contender.isTurngate()) {
      command.add(Path.of(server.split("=", 2)[1]).toAbsolutePath().toString());
    }
    try (var scratch = Scratch.create("turngate-bench-");
        var sink = new Sink()) {
      var running =
          contender.start(
              new Contender.Setting(
                  scratch.folder(),
                  command,
                  sink,
                  compression,
                  asSent,
                  traffic.protocol == Traffic.Protocol.GRPC,
                  // More long spans would pass the sink's limit on a request.
                  traffic.workload == Workload.Kind.LONG ? 64 : 2048,
                  javaOptions));
      try (Child child = running.server()) {
        return Trial.run(
            traffic,
            contender.isTurngate() ? traffic.warmupSeconds : peerWarmupSeconds,
            child,
            running.url(),
            running.delivered());
      }
    }
  }

  private static void report(String name, List<Trial> trials) {
    double[] cpu = sorted(trials, Trial::cpuMicrosPerSpan);
    long missing =
        trials.stream().mapToLong(trial -> trial.acknowledged() - trial.delivered()).sum();
    LoadTest.print(
        ROW,
        name,
        median("%,.0f", sorted(trials, Trial::spansPerSecond)),
        median("%,.1f", cpu),
        String.format(Locale.ROOT, "%,.1f - %,.1f", cpu[0], cpu[cpu.length - 1]),
        median("%.1f", sorted(trials, trial -> Trial.millis(trial.ackMicros(), 50))),
        median("%.1f", sorted(trials, trial -> Trial.millis(trial.ackMicros(), 99))),
        median("%,.0f", sorted(trials, trial -> trial.peakBytes() >> 20)),
        trials.stream().allMatch(Trial::lostNothing) ? "all arrived" : missing + " MISSING");
  }

  private static double[] sorted(List<Trial> trials, ToDoubleFunction<Trial> figure) {
    return trials.stream().mapToDouble(figure).sorted().toArray();
  }

  private static String median(String format, double[] sorted) {
    return String.format(Locale.ROOT, format, sorted[sorted.length / 2]);
  }
}
