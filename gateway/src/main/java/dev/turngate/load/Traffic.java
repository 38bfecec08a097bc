package dev.turngate.load;

import dev.turngate.otlp.Encoding;
import dev.turngate.settings.ConfigException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The options that say what load to make, and for how long. */
public final class Traffic {
  public enum Protocol {
    PROTO,
    JSON,
    GRPC
  }

  @Option(names = "--workload", description = "recorded, lean, prompts or long.")
  public Workload.Kind workload = Workload.Kind.LEAN;

  @Option(
      names = "--recordings",
      paramLabel = "FOLDER",
      split = ",",
      defaultValue = "${env:TURNGATE_RECORDINGS:-gateway/recordings}",
      description = "For recorded: recordings, or folders of them.")
  List<Path> recordings = List.of();

  @Option(names = "--unbatched", description = "One span to a request.")
  boolean unbatched;

  @Option(names = "--protocol", description = "proto or json over HTTP, or grpc.")
  public Protocol protocol = Protocol.PROTO;

  @Option(names = "--rate", description = "Spans a second; 0 for as many as are taken.")
  long rate = 10_000;

  @Option(names = "--connections", description = "Senders side by side.")
  int connections = 4;

  @Option(
      names = "--warmup",
      description = "Seconds before measuring. A JVM on one core needs this many.")
  public int warmupSeconds = 45;

  @Option(names = "--seconds", description = "Seconds to measure.")
  public int seconds = 15;

  public void check() {
    if (rate < 0 || warmupSeconds < 0 || connections < 1 || seconds < 1) {
      throw new ConfigException(
          "--connections and --seconds must be positive, and --rate and --warmup not negative");
    }
  }

  Link link(URI server, String key) {
    return protocol == Protocol.GRPC
        ? new GrpcLink(server, key)
        : new HttpLink(server, protocol == Protocol.JSON ? Encoding.JSON : Encoding.PROTO, key);
  }

  /** At a low rate requests are smaller, so that there are still four a second. */
  public Senders start(Link link) throws IOException {
    int usual =
        rate == 0
            ? ShortTurns.USUAL_TURNS
            : (int) Math.max(1, Math.min(ShortTurns.USUAL_TURNS, rate / 32));
    int turns = unbatched ? 1 : usual;
    Supplier<Workload> batched =
        switch (workload) {
          case RECORDED -> recorded(turns * ShortTurns.SPANS_PER_PIECE);
          case LEAN, PROMPTS -> () -> new ShortTurns(workload, turns);
          case LONG -> () -> new LongSessions(new SplittableRandom());
        };
    return new Senders(
        link, unbatched ? () -> new Unbatched(batched.get()) : batched, connections, rate);
  }

  private Supplier<Workload> recorded(int spansPerRequest) throws IOException {
    var runs = new ArrayList<Recording>();
    for (Path folder : recordings) {
      runs.addAll(Files.isDirectory(folder) ? Recording.in(folder) : List.of());
    }
    if (runs.isEmpty()) {
      throw new ConfigException(
          "there are no recordings in " + recordings + "; name their folder with --recordings");
    }
    return () -> new RecordedRuns(runs, spansPerRequest);
  }
}
