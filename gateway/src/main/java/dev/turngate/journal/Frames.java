package dev.turngate.journal;

import dev.turngate.otlp.Borrowed;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of one segment. Each is framed by its length, a check of that length and of the
 * frame's own offset, and the record's CRC-32C. The first check lets a reader find the next frame
 * after damage in one pass, and keeps frames inside a user's bytes from passing as real.
 */
final class Frames {
  static final int HEADER_BYTES = 12;

  final Segment segment;
  private final ByteBuffer window;
  private long windowStart;

  Frames(Segment segment, int windowBytes) {
    this.segment = segment;
    this.window = ByteBuffer.allocate(windowBytes).limit(0);
  }

  static void putHeader(ByteBuffer out, long offset, ByteBuffer record) {
    int length = record.remaining();
    out.putInt(length).putInt(placeCheck(offset, length)).putInt(checksum(record.duplicate()));
  }

  /** Odd, so that a run of zeroes is never a frame. */
  private static int placeCheck(long offset, int length) {
    return (int) (((offset * 31 + length) * 0x9E3779B97F4A7C15L) >>> 32) | 1;
  }

  private static int checksum(ByteBuffer record) {
    var crc = new CRC32C();
    crc.update(record);
    return (int) crc.getValue();
  }

  /** The first intact record at or after the offset. */
  Journal.@Nullable Entry from(long offset, long end) throws IOException {
    for (; offset + HEADER_BYTES <= end; offset++) {
      Slice record = at(offset, end);
      if (record != null) {
        return new Journal.Entry(
            offset, offset + HEADER_BYTES + record.length(), new Borrowed<>(record));
      }
    }
    return null;
  }

  /**
   * Returns null unless an intact frame starts exactly here. The next call overwrites the returned
   * bytes.
   */
  @Nullable Slice at(long offset, long end) throws IOException {
    if (end - offset < HEADER_BYTES) {
      return null;
    }
    int at = load(offset, HEADER_BYTES, end);
    int length = window.getInt(at);
    int checksum = window.getInt(at + 2 * Integer.BYTES);
    if (window.getInt(at + Integer.BYTES) != placeCheck(offset, length)
        || length < 0
        || length > end - offset - HEADER_BYTES) {
      return null;
    }
    Slice record;
    if (length <= window.capacity()) {
      record = new Slice(window.array(), load(offset + HEADER_BYTES, length, end), length);
    } else {
      record = Slice.of(new byte[length]);
      segment.read(offset + HEADER_BYTES, record.array(), 0, length);
    }
    return checksum(record.buffer()) == checksum ? record : null;
  }

  /** Brings so many bytes into the window, and returns where they are in it. */
  private int load(long offset, int length, long end) throws IOException {
    long windowEnd = windowStart + window.limit();
    if (offset < windowStart || offset + length > windowEnd) {
      int kept = offset < windowStart ? 0 : (int) Math.max(0, windowEnd - offset);
      System.arraycopy(window.array(), window.limit() - kept, window.array(), 0, kept);
      windowStart = offset;
      window.limit(kept);
      int filled = (int) Math.min(window.capacity(), end - offset);
      segment.read(offset + kept, window.array(), kept, filled - kept);
      window.limit(filled);
    }
    return (int) (offset - windowStart);
  }
}
