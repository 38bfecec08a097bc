package dev.turngate.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that writes for all callers, so that whatever queues up during one sync shares the
 * next. The queue has no bound of its own: callers hold their bytes against one while they wait.
 */
final class GroupCommit implements AutoCloseable {

  /** Makes records durable, all or none, and returns their offsets. */
  interface Sink {
    long[] write(List<ByteBuffer> records) throws IOException;
  }

  private record Append(List<ByteBuffer> records, CompletableFuture<long[]> done) {}

  private final BlockingQueue<Append> queue = new LinkedBlockingQueue<>();
  private final Append last = new Append(List.of(), new CompletableFuture<>());
  private final Sink sink;
  private final SyncPacer pacer = new SyncPacer();
  private final Thread thread = new Thread(this::run);
  private boolean closed;
  private long committedNanos = System.nanoTime();

  /** While the thread lingers, this many queued appends wake it. */
  private volatile int awaitedAppends = Integer.MAX_VALUE;

  GroupCommit(String name, Sink sink) {
    this.sink = sink;
    thread.setName("journal-" + name);
    thread.setDaemon(true);
    thread.start();
  }

  synchronized CompletableFuture<long[]> append(List<ByteBuffer> records) {
    if (closed) {
      return CompletableFuture.failedFuture(new IOException("the journal is closed"));
    }
    var append = new Append(records, new CompletableFuture<>());
    queue.add(append);
    if (queue.size() == awaitedAppends) {
      LockSupport.unpark(thread);
    }
    return append.done();
  }

  private void run() {
    try {
      while (!last.done().isDone()) {
        var group = new ArrayList<>(List.of(queue.take()));
        queue.drainTo(group);
        linger(group);
        commit(group);
        committedNanos = System.nanoTime();
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException("the journal's writer was interrupted", e);
    }
  }

  private void linger(List<Append> group) {
    long nanos = SyncPacer.waitNanos(bytes(group), System.nanoTime() - committedNanos);
    if (nanos > 0) {
      awaitedAppends = pacer.enoughAppends() - group.size();
      if (queue.size() < awaitedAppends) {
        LockSupport.parkNanos(nanos);
      }
      awaitedAppends = Integer.MAX_VALUE;
      queue.drainTo(group);
      pacer.waited(group.size());
    }
  }

  private static long bytes(List<Append> group) {
    long bytes = 0;
    for (Append append : group) {
      for (ByteBuffer record : append.records()) {
        bytes += record.remaining();
      }
    }
    return bytes;
  }

  private void commit(List<Append> group) {
    var records = new ArrayList<ByteBuffer>();
    group.forEach(append -> records.addAll(append.records()));
    try {
      long[] offsets = records.isEmpty() ? new long[0] : sink.write(records);
      int from = 0;
      for (Append append : group) {
        int to = from + append.records().size();
        append.done().complete(Arrays.copyOfRange(offsets, from, to));
        from = to;
      }
    } catch (IOException e) {
      group.forEach(append -> append.done().completeExceptionally(e));
    }
  }

  /** Waits for what was appended before. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      queue.add(last);
    }
    last.done().exceptionally(failure -> new long[0]).join();
  }
}
