package dev.turngate.load;

import dev.turngate.otlp.Slice;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.HdrHistogram.Recorder;

/** Connections that each send one request after another, as an SDK's batch exporter does. */
public final class Senders {
  public final LongAdder spans = new LongAdder();
  final LongAdder bytes = new LongAdder();
  final Recorder latencyMicros = new Recorder(3);

  private final List<Future<?>> running = new ArrayList<>();
  private volatile boolean small;
  private volatile boolean stopping;

  /** {@code spansPerSecond} is for all of them together; 0 is as fast as they are answered. */
  public Senders(Link link, Supplier<Workload> workloads, int connections, long spansPerSecond) {
    ExecutorService threads =
        Executors.newFixedThreadPool(connections, new DefaultThreadFactory("sender", true));
    for (int i = 0; i < connections; i++) {
      Workload workload = workloads.get();
      double nanosPerSpan = spansPerSecond == 0 ? 0 : 1e9 * connections / spansPerSecond;
      long offsetNanos = (long) (nanosPerSpan * workload.spansPerRequest() * i / connections);
      running.add(threads.submit(() -> send(link, workload, offsetNanos, nanosPerSpan)));
    }
    threads.shutdown();
  }

  private boolean send(Link link, Workload workload, long offsetNanos, double nanosPerSpan)
      throws IOException, InterruptedException {
    long due = System.nanoTime() + offsetNanos;
    boolean wasSmall = false;
    while (!stopping || !workload.isBetweenTurns()) {
      if (workload.isBetweenTurns() && small != wasSmall) {
        wasSmall = !wasSmall;
        workload.beSmall(wasSmall);
        due = System.nanoTime() + offsetNanos;
      }
      Slice request = link.encode(workload.next());
      // At a fixed rate, latency counts from when a request was due, so a stall shows in full.
      due = nanosPerSpan == 0 ? System.nanoTime() : due;
      while (!stopping && due > System.nanoTime()) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      link.deliver(request);
      latencyMicros.recordValue(Math.max(0, System.nanoTime() - due) / 1000);
      spans.add(workload.spansPerRequest());
      bytes.add(request.length());
      due += (long) (nanosPerSpan * workload.spansPerRequest());
    }
    return true;
  }

  /**
   * A JVM compiles only what it has run thousands of times, so for half the time requests are small
   * and many.
   */
  public void warmUp(int seconds) throws InterruptedException {
    small = seconds > 1;
    runFor(seconds / 2);
    small = false;
    runFor(seconds - seconds / 2);
  }

  /** Returns early if a sender has failed, which {@link #stop} then reports. */
  public void runFor(int seconds) throws InterruptedException {
    for (int left = seconds; left > 0 && running.stream().noneMatch(Future::isDone); left--) {
      TimeUnit.SECONDS.sleep(1);
    }
  }

  /** Returns once every turn that was begun has been sent whole. */
  public void stop() throws IOException, InterruptedException {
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
