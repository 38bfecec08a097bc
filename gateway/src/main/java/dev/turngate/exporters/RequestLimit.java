package dev.turngate.exporters;

import com.google.common.collect.Maps;
import dev.turngate.export.Exporter;
import dev.turngate.otlp.Signal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;

/**
 * Holds an exporter to so many requests at once for each signal, however many partitions feed it.
 */
final class RequestLimit {
  private final Map<Signal, Semaphore> permits;

  RequestLimit(int concurrency) {
    permits = Maps.toMap(List.of(Signal.values()), signal -> new Semaphore(concurrency, true));
  }

  Exporter.Sender on(Signal signal, Exporter.Sender sender) {
    Semaphore free = Objects.requireNonNull(permits.get(signal));
    return batch -> {
      free.acquire();
      try {
        return sender.send(batch);
      } finally {
        free.release();
      }
    };
  }
}
