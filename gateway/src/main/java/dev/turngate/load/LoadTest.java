package dev.turngate.load;

import com.google.errorprone.annotations.FormatMethod;
import dev.turngate.journal.Scratch;
import dev.turngate.settings.ConfigException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The {@code load} command. docs/performance.md has the method. */
@Command(
    name = "load",
    showDefaultValues = true,
    description =
        "Load a gateway with made-up or recorded turns: a scratch one, whose cost is reported too, or your own.")
public final class LoadTest implements Callable<Integer> {
  @Mixin Traffic traffic = new Traffic();

  @Option(
      names = "--url",
      description = "Your own gateway. It keeps and forwards these turns like any others.")
  @Nullable URI url;

  @Option(
      names = "--key",
      defaultValue = "${env:TURNGATE_KEY:-}",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "Its key; or TURNGATE_KEY.")
  String key = "";

  @Option(names = "--compression", description = "From the scratch gateway to its sink.")
  String compression = "gzip";

  @Option(
      names = "--java-option",
      description = "For the scratch gateway, as --java-option=-Xmx1g.")
  List<String> javaOptions = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    traffic.check();
    return url == null ? loadScratch() : load(url);
  }

  private int load(URI gateway) throws IOException, InterruptedException {
    if (gateway.getHost() == null || !String.valueOf(gateway.getScheme()).matches("https?")) {
      throw new ConfigException("--url must be like http://127.0.0.1:4318, for gRPC too");
    }
    try (Link link = traffic.link(gateway, key.strip())) {
      Senders senders = traffic.start(link);
      long spans;
      Histogram latency;
      try {
        senders.warmUp(traffic.warmupSeconds);
        senders.latencyMicros.reset();
        spans = -senders.spans.sum();
        senders.runFor(traffic.seconds);
        spans += senders.spans.sum();
        latency = senders.latencyMicros.getIntervalHistogram();
      } finally {
        senders.stop();
      }
      print("acknowledged   %,d spans/s", spans / traffic.seconds);
      report(latency, link.refusals.sum());
      return 0;
    }
  }

  private int loadScratch() throws IOException, InterruptedException {
    try (var scratch = Scratch.create("turngate-load-");
        var sink = new Sink();
        var gateway =
            new GatewayProcess(
                scratch.folder(),
                Trial.SETTINGS
                    + "exporters: {sessions: {}, %s}".formatted(sink.exporter(compression, true)),
                javaOptions)) {
      Trial trial =
          Trial.run(
              traffic,
              traffic.warmupSeconds,
              gateway,
              traffic.protocol == Traffic.Protocol.GRPC ? gateway.grpc() : gateway.url(),
              () -> Math.min(sink.spans(), gateway.stored()));
      print("span size      %,.0f bytes", trial.bytesPerSpan());
      print("delivered      %,.0f spans/s", trial.spansPerSecond());
      report(trial.ackMicros(), trial.refusals());
      print(
          "gateway        %.1f us of CPU per span, %,d MiB resident at most",
          trial.cpuMicrosPerSpan(), trial.peakBytes() >> 20);
      print(
          "store          %,d bytes per span",
          gateway.storeBytes() / Math.max(1, trial.acknowledged()));
      print(
          "in all         %,d acknowledged, %,d at the sink, %,d in the store",
          trial.acknowledged(), sink.spans(), gateway.stored());
      return sink.spans() == trial.acknowledged() && gateway.stored() == trial.acknowledged()
          ? 0
          : 1;
    }
  }

  private static void report(Histogram latency, long refusals) {
    print(
        "ack latency    p50 %.1f ms, p99 %.1f ms, max %.1f ms",
        Trial.millis(latency, 50), Trial.millis(latency, 99), Trial.millis(latency, 100));
    print("refused (503)  %,d requests", refusals);
  }

  @FormatMethod
  public static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
