package dev.turngate.load;

import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Recorder;

/** Connections that each send one request after another, as an SDK's batch exporter does. */
final class Senders {
  private static final int MAX_TRIES = 100;

  final LongAdder spans = new LongAdder();
  final LongAdder bytes = new LongAdder();
  final LongAdder refusals = new LongAdder();
  final Recorder latencyMicros = new Recorder(3);

  private final URI url;
  private final List<Future<?>> running = new ArrayList<>();
  private volatile boolean stopping;

  /** {@code spansPerSecond} is for all of them together; 0 is as fast as they are answered. */
  Senders(URI url, Workload.Kind kind, int connections, long spansPerSecond) {
    this.url = url;
    long intervalNanos =
        spansPerSecond == 0
            ? 0
            : 1_000_000_000L * Workload.SPANS_PER_REQUEST * connections / spansPerSecond;
    ExecutorService threads = Executors.newFixedThreadPool(connections);
    for (int i = 0; i < connections; i++) {
      var workload = new Workload(kind);
      long offsetNanos = intervalNanos * i / connections;
      running.add(threads.submit(() -> send(workload, offsetNanos, intervalNanos)));
    }
    threads.shutdown();
  }

  private boolean send(Workload workload, long offsetNanos, long intervalNanos)
      throws IOException, InterruptedException {
    long due = System.nanoTime() + offsetNanos;
    while (!stopping || !workload.isBetweenTurns()) {
      Slice request = workload.next();
      // At a fixed rate, latency counts from when a request was due, so a stall shows in full.
      due = intervalNanos == 0 ? System.nanoTime() : due + intervalNanos;
      TimeUnit.NANOSECONDS.sleep(stopping ? 0 : due - System.nanoTime());
      deliver(request);
      latencyMicros.recordValue(Math.max(0, System.nanoTime() - due) / 1000);
      spans.add(Workload.SPANS_PER_REQUEST);
      bytes.add(request.length());
    }
    return true;
  }

  private void deliver(Slice request) throws IOException, InterruptedException {
    for (int tries = 1, status; (status = Http.post(url, request)) != 200; tries++) {
      if (status != 503 || tries == MAX_TRIES) {
        throw new IOException("the gateway answered " + status);
      }
      refusals.increment();
      Thread.sleep(100);
    }
  }

  /** Returns once every turn that was begun has been sent whole. */
  void stop() throws IOException, InterruptedException {
    stopping = true;
    for (Future<?> sender : running) {
      try {
        sender.get();
      } catch (ExecutionException e) {
        throw new IOException("a sender failed: " + e.getCause(), e);
      }
    }
  }
}
