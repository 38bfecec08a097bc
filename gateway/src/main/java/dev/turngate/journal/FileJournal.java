package dev.turngate.journal;

import dev.turngate.otlp.Slice;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A journal in a folder of segment files, whose offsets count bytes. All threads share the
 * segments' channels, and an interrupt closes a channel, so no thread that uses a journal may be
 * interrupted.
 */
public final class FileJournal implements Journal, Closeable {
  private static final Logger log = LoggerFactory.getLogger(FileJournal.class);
  private static final long MAX_SEGMENT_BYTES = 64 << 20;

  /** Only whole files are deleted, so each must be small beside the cap. */
  private static final int SEGMENTS_PER_CAP = 16;

  private static final int SCAN_WINDOW_BYTES = 256 << 10;
  private static final int LOOKUP_WINDOW_BYTES = 4 << 10;

  private final Path folder;
  private final long segmentBytes;
  private final ConcurrentSkipListMap<Long, Segment> segments = new ConcurrentSkipListMap<>();
  private final List<Cursor> cursors = new CopyOnWriteArrayList<>();
  private final ByteBuffer staging = ByteBuffer.allocateDirect(512 << 10);
  private final Object growth = new Object();
  private final Semaphore pins = new Semaphore(1);
  private final Timer syncs;
  private final GroupCommit writer;
  private volatile Segment active;

  /** Refuses a folder that a newer release wrote, without changing it. */
  public static void checkFormat(Path folder) throws IOException {
    for (Path file : Files.isDirectory(folder) ? Segment.list(folder) : List.<Path>of()) {
      Segment.checkFormat(file);
    }
  }

  /** The caller keeps it under {@code capBytes}. */
  public FileJournal(Path folder, long capBytes, MeterRegistry meters) throws IOException {
    segmentBytes = Math.min(MAX_SEGMENT_BYTES, capBytes / SEGMENTS_PER_CAP);
    checkFormat(folder);
    this.folder = Disk.folder(folder);
    for (Path file : Segment.list(folder)) {
      var segment = Segment.open(file);
      segments.put(segment.base, segment);
    }
    if (segments.isEmpty()) {
      segments.put(0L, Segment.create(folder, 0));
      Disk.syncFolder(folder.resolve(".."));
    }
    active = segments.lastEntry().getValue();
    cutTornTail(active);
    active.upgrade();

    String name = folder.getFileName().toString();
    syncs =
        Timer.builder("turngate.journal.sync")
            .description("Time to make one group of records durable")
            .tag("journal", PartitionFolders.stageOf(name))
            .register(meters);
    writer = new GroupCommit(name, this::write);
  }

  /** What follows the last intact record was never acknowledged. */
  private static void cutTornTail(Segment segment) throws IOException {
    var frames = new Frames(segment, SCAN_WINDOW_BYTES);
    long intact = segment.base;
    for (Entry entry; (entry = frames.from(intact, segment.end)) != null; ) {
      intact = entry.next();
    }
    if (intact < segment.end) {
      log.warn("Cut {} bytes of an unfinished write off a journal", segment.end - intact);
    }
    // Also syncs what a killed process wrote, before anything is built on it.
    segment.cutAt(intact);
  }

  @Override
  public CompletableFuture<long[]> append(List<ByteBuffer> records) {
    return writer.append(records);
  }

  private synchronized long[] write(List<ByteBuffer> records) throws IOException {
    if (active.end - active.base >= segmentBytes) {
      roll();
    }
    long[] offsets = new long[records.size()];
    try {
      long end = writeFrames(records, offsets);
      long began = System.nanoTime();
      active.sync();
      syncs.record(System.nanoTime() - began, TimeUnit.NANOSECONDS);
      active.end = end;
    } catch (IOException e) {
      active.cutAt(active.end);
      throw e;
    }
    synchronized (growth) {
      growth.notifyAll();
    }
    return offsets;
  }

  private long writeFrames(List<ByteBuffer> records, long[] offsets) throws IOException {
    long written = active.end;
    staging.clear();
    for (int i = 0; i < offsets.length; i++) {
      ByteBuffer record = records.get(i);
      if (staging.remaining() < Frames.HEADER_BYTES) {
        written = active.write(written, staging);
      }
      offsets[i] = written + staging.position();
      Frames.putHeader(staging, offsets[i], record);
      for (int at = record.position(); at < record.limit(); ) {
        if (!staging.hasRemaining()) {
          written = active.write(written, staging);
        }
        int length = Math.min(staging.remaining(), record.limit() - at);
        staging.put(record.slice(at, length));
        at += length;
      }
    }
    return active.write(written, staging);
  }

  private void roll() throws IOException {
    var next = Segment.create(folder, active.end);
    segments.put(next.base, next);
    active = next;
  }

  /**
   * Deletes the files that every cursor has passed. Once they are all in the file being written, it
   * starts another, so that on a quiet gateway too that one can go.
   */
  public void trim() throws IOException {
    if (pins.tryAcquire()) {
      try {
        trimNow();
      } finally {
        pins.release();
      }
    }
  }

  /** Until the result is closed, no file is deleted. */
  Closeable pin() {
    pins.acquireUninterruptibly();
    return pins::release;
  }

  private void trimNow() throws IOException {
    long done = cursors.stream().mapToLong(Cursor::offset).min().orElse(0);
    deleteBefore(done);
    synchronized (this) {
      if (done > active.base) {
        roll();
      }
    }
    deleteBefore(done);
  }

  private void deleteBefore(long offset) throws IOException {
    for (Segment segment : segments.headMap(active.base).values()) {
      if (segment.end <= offset) {
        segments.remove(segment.base);
        segment.delete();
      }
    }
  }

  @Override
  public Reader read(long fromOffset) {
    return new SegmentReader(this, segments, Math.max(fromOffset, start()), SCAN_WINDOW_BYTES);
  }

  @Override
  public @Nullable Slice get(long offset) throws IOException {
    Segment segment = Objects.requireNonNull(segments.floorEntry(offset)).getValue();
    Slice record = new Frames(segment, LOOKUP_WINDOW_BYTES).at(offset, segment.end);
    if (record == null) {
      log.error("The record at offset {} in {} is damaged", offset, folder);
    }
    // Callers keep many, and each would keep its window.
    return record == null || record.length() == record.array().length
        ? record
        : Slice.of(record.copy());
  }

  @Override
  public Cursor cursor(String consumer, long initialOffset) throws IOException {
    var cursor = new FileCursor(folder, consumer, initialOffset, cursors::remove);
    if (cursor.offset() < start() || cursor.offset() > end()) {
      log.warn("{} resumes at the edge of {}: its place there is gone", consumer, folder);
      cursor.commit(Math.min(Math.max(cursor.offset(), start()), end()), "");
    }
    cursors.add(cursor);
    return cursor;
  }

  @Override
  public long start() {
    return segments.firstKey();
  }

  @Override
  public long end() {
    return active.end;
  }

  @Override
  public long bytesBetween(long from, long to) {
    return to - from;
  }

  @Override
  public boolean isShared() {
    return false;
  }

  void await(long offset, Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    synchronized (growth) {
      while (end() <= offset && System.nanoTime() < deadline) {
        TimeUnit.NANOSECONDS.timedWait(growth, deadline - System.nanoTime());
      }
    }
  }

  @Override
  public void close() throws IOException {
    writer.close();
    for (Segment segment : segments.values()) {
      segment.close();
    }
  }
}
