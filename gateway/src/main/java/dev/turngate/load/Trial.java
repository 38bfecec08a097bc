package dev.turngate.load;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/** What one stretch of load cost a server that this process started. */
public record Trial(
    double bytesPerSpan,
    double spansPerSecond,
    double cpuMicrosPerSpan,
    Histogram ackMicros,
    long peakBytes,
    long refusals,
    long acknowledged,
    long delivered) {
  /** How long the count may stand still while spans are missing. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /**
   * A gateway's one setting that is not the default. Some recorded turns stay open until they are
   * idle, and a trial does not wait minutes for them.
   */
  public static final String SETTINGS = "turns: {idle_timeout: 20s}\n";

  /** A total so far. */
  public interface Count {
    long get() throws IOException, InterruptedException;
  }

  public static Trial run(
      Traffic traffic, int warmupSeconds, Child server, URI url, Count delivered)
      throws IOException, InterruptedException {
    try (Link link = traffic.link(url, "")) {
      Senders senders = traffic.start(link);
      long spans;
      long nanos;
      Duration cpu;
      Histogram latency;
      try {
        senders.warmUp(warmupSeconds);
        spans = -delivered.get();
        senders.latencyMicros.reset();
        nanos = -System.nanoTime();
        cpu = server.cpu();
        senders.runFor(traffic.seconds);
        cpu = server.cpu().minus(cpu);
        nanos += System.nanoTime();
        latency = senders.latencyMicros.getIntervalHistogram();
        spans += delivered.get();
      } finally {
        senders.stop();
      }
      long arrived = await(delivered, senders.spans.sum());
      return new Trial(
          senders.bytes.doubleValue() / senders.spans.doubleValue(),
          spans * 1e9 / nanos,
          cpu.toNanos() / 1e3 / spans,
          latency,
          server.peakBytes(),
          link.refusals.sum(),
          senders.spans.sum(),
          arrived);
    }
  }

  /** Returns the count once it has reached the goal, or has stopped growing. */
  public static long await(Count count, long goal) throws IOException, InterruptedException {
    long now = count.get();
    for (long grewNanos = System.nanoTime();
        now < goal && System.nanoTime() - grewNanos < PATIENCE.toNanos(); ) {
      Thread.sleep(200);
      long before = now;
      now = count.get();
      grewNanos = now > before ? System.nanoTime() : grewNanos;
    }
    return now;
  }

  public boolean lostNothing() {
    return delivered == acknowledged;
  }

  public static double millis(Histogram micros, double percentile) {
    return micros.getValueAtPercentile(percentile) / 1e3;
  }
}
