package dev.turngate.journal;

import java.io.IOException;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads on from segment to segment. Damage is set aside and reported, and what follows is read. */
final class SegmentReader implements Journal.Reader {
  private static final Logger log = LoggerFactory.getLogger(SegmentReader.class);

  private final NavigableMap<Long, Segment> segments;
  private final FileJournal journal;
  private final int windowBytes;
  private @Nullable Frames frames;
  private long position;
  private Journal.@Nullable Entry current;

  SegmentReader(
      FileJournal journal, NavigableMap<Long, Segment> segments, long position, int windowBytes) {
    this.journal = journal;
    this.segments = segments;
    this.position = position;
    this.windowBytes = windowBytes;
  }

  @Override
  public Journal.@Nullable Entry peek() throws IOException {
    while (current == null) {
      if (frames == null || position >= frames.segment.end) {
        frames = framesAhead();
      }
      long end = frames.segment.end;
      if (position >= end) {
        return null;
      }
      Journal.Entry entry = frames.from(position, end);
      long intact = entry == null ? end : entry.offset();
      if (intact > position) {
        var copy = frames.segment.setAside(position, intact);
        log.error("Skipped {} damaged bytes of a journal; see {}", intact - position, copy);
      }
      position = intact;
      current = entry;
    }
    return current;
  }

  @Override
  public void advance() {
    position = Objects.requireNonNull(current).next();
    current = null;
  }

  private Frames framesAhead() {
    // Looked up first: once a later segment exists, the end of this one no longer moves.
    var later = segments.higherEntry(position);
    var current = segments.floorEntry(position);
    Segment segment = current == null ? null : current.getValue();
    if (later != null && (segment == null || position >= segment.end)) {
      log.error("Offsets {} to {} of a journal are missing", position, later.getKey());
      position = later.getKey();
      segment = later.getValue();
    }
    return frames != null && frames.segment == segment
        ? frames
        : new Frames(Objects.requireNonNull(segment), windowBytes);
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public void await(Duration timeout) throws InterruptedException {
    journal.await(position, timeout);
  }

  @Override
  public void close() {}
}
