package dev.turngate.exporters;

import dev.turngate.export.Exporter;
import java.time.Duration;

/** Sets the size and the pace of batches for both of OTLP's transports. */
abstract class OtlpExporter implements Exporter {
  /** This is as long as the Collector's batch processor waits. */
  private static final Duration LINGER = Duration.ofMillis(200);

  private final int concurrency;

  OtlpExporter(int concurrency) {
    this.concurrency = concurrency;
  }

  @Override
  public int concurrency() {
    return concurrency;
  }

  @Override
  public int maxRequests() {
    return concurrency;
  }

  @Override
  public Duration linger() {
    return LINGER;
  }

  /** A batch may double as JSON or by normalizing. One that grows more is split. */
  @Override
  public int batchBytes() {
    return Otlp.MAX_REQUEST_BYTES / 2;
  }
}
