package dev.turngate.load;

import dev.turngate.otlp.Encoding;
import dev.turngate.settings.ConfigException;
import java.net.URI;
import picocli.CommandLine.Option;

/** The options that say what load to make, and for how long. */
public final class Traffic {
  public enum Protocol {
    PROTO,
    JSON,
    GRPC
  }

  @Option(names = "--workload", description = "lean, prompts or long.")
  Workload.Kind workload = Workload.Kind.LEAN;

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
  public Senders start(Link link) {
    int turns =
        (int)
            (rate == 0
                ? ShortTurns.USUAL_TURNS
                : Math.max(1, Math.min(ShortTurns.USUAL_TURNS, rate / 32)));
    return new Senders(link, () -> Workload.of(workload, turns), connections, rate);
  }
}
