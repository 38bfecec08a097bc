package dev.turngate.load;

import dev.turngate.gateway.Scratch;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code load} command. docs/performance.md has the method. */
@Command(
    name = "load",
    showDefaultValues = true,
    description = "Start a gateway on a scratch folder, load it, and report what that cost.")
public final class LoadTest implements Callable<Integer> {
  private static final String CONFIG =
      """
      receivers: {otlp: {protocols: {http: {endpoint: "127.0.0.1:0"}}}}
      exporters:
        sessions: {}
        otlp_http: {endpoint: "http://127.0.0.1:%d", compression: %s}
      """;
  private static final Duration MAX_DRAIN = Duration.ofMinutes(2);

  @Option(names = "--workload", description = "lean or prompts.")
  Workload.Kind workload = Workload.Kind.LEAN;

  @Option(names = "--rate", description = "Spans a second; 0 for as many as it takes.")
  long rate;

  @Option(names = "--connections", description = "Senders side by side.")
  int connections = 4;

  @Option(names = "--warmup", description = "Seconds before measuring; longer than the 6 s grace.")
  int warmupSeconds = 40;

  @Option(names = "--seconds", description = "Seconds to measure.")
  int seconds = 30;

  @Option(names = "--compression", description = "Towards the sink: gzip, zstd or none.")
  String compression = "zstd";

  @Option(names = "--java-option", description = "For the gateway's JVM, as --java-option=-Xmx1g.")
  List<String> javaOptions = new ArrayList<>();

  /** Totals at one moment. A span is delivered once the sink and the store both have it. */
  private record Sample(long nanos, long acknowledged, long delivered, Duration cpu) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (rate < 0 || connections < 1 || seconds < 1) {
      throw new IOException(
          "--connections and --seconds must be positive, and --rate not negative");
    }
    try (var scratch = Scratch.create("turngate-load-");
        var sink = new Sink();
        var gateway =
            new GatewayProcess(
                scratch.folder(), CONFIG.formatted(sink.port(), compression), javaOptions)) {
      var link = new HttpLink(gateway.url());
      var senders =
          new Senders(link, () -> new Workload(workload, Workload.USUAL_TURNS), connections, rate);
      try {
        TimeUnit.SECONDS.sleep(warmupSeconds);
        senders.latencyMicros.reset();
        Sample before = sample(senders, sink, gateway);
        TimeUnit.SECONDS.sleep(seconds);
        report(before, sample(senders, sink, gateway), senders, link);
      } finally {
        senders.stop();
      }
      return checkAllArrive(senders.spans.sum(), sink, gateway);
    }
  }

  private static Sample sample(Senders senders, Sink sink, GatewayProcess gateway)
      throws IOException, InterruptedException {
    long delivered = Math.min(sink.spans(), stored(gateway.url()));
    return new Sample(System.nanoTime(), senders.spans.sum(), delivered, gateway.cpu());
  }

  private static long stored(URI gateway) throws IOException {
    return Http.metric(gateway, "spans_exported_total{exporter=\"sessions\"}");
  }

  private static void report(Sample before, Sample after, Senders senders, HttpLink link) {
    double elapsed = (after.nanos() - before.nanos()) / 1e9;
    long delivered = after.delivered() - before.delivered();
    double cpuMicros = after.cpu().minus(before.cpu()).toNanos() / 1e3;
    Histogram latency = senders.latencyMicros.getIntervalHistogram();
    System.out.printf(
        Locale.ROOT,
        """
        span size      %,.0f bytes
        acknowledged   %,.0f spans/s
        delivered      %,.0f spans/s
        ack latency    p50 %.1f ms, p99 %.1f ms, max %.1f ms
        gateway CPU    %.1f us per span, %.2f cores
        refused (503)  %,d requests
        """,
        senders.bytes.doubleValue() / senders.spans.doubleValue(),
        (after.acknowledged() - before.acknowledged()) / elapsed,
        delivered / elapsed,
        latency.getValueAtPercentile(50) / 1e3,
        latency.getValueAtPercentile(99) / 1e3,
        latency.getMaxValue() / 1e3,
        cpuMicros / delivered,
        cpuMicros / 1e6 / elapsed,
        link.refusals.sum());
  }

  private static int checkAllArrive(long acknowledged, Sink sink, GatewayProcess gateway)
      throws IOException, InterruptedException {
    long deadline = System.nanoTime() + MAX_DRAIN.toNanos();
    while (Math.min(sink.spans(), stored(gateway.url())) < acknowledged
        && System.nanoTime() < deadline) {
      Thread.sleep(200);
    }
    long stored = stored(gateway.url());
    System.out.printf(
        Locale.ROOT,
        "in all         %,d acknowledged, %,d at the sink, %,d in the store%n",
        acknowledged,
        sink.spans(),
        stored);
    return sink.spans() == acknowledged && stored == acknowledged ? 0 : 1;
  }
}
