package dev.turngate.journal;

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
      byte[] record = at(offset, end);
      if (record != null) {
        return new Journal.Entry(offset, offset + HEADER_BYTES + record.length, record);
      }
    }
    return null;
  }

  /** Null unless an intact frame starts exactly here. */
  byte @Nullable [] at(long offset, long end) throws IOException {
    if (offset < windowStart || offset + HEADER_BYTES > windowStart + window.limit()) {
      windowStart = offset;
      window.limit(0);
      int length = (int) Math.min(window.capacity(), end - offset);
      segment.read(offset, window.array(), 0, length);
      window.limit(length);
    }
    window.position((int) (offset - windowStart));
    if (window.remaining() < HEADER_BYTES) {
      return null;
    }
    int length = window.getInt();
    if (window.getInt() != placeCheck(offset, length)
        || length < 0
        || length > end - offset - HEADER_BYTES) {
      return null;
    }
    int checksum = window.getInt();
    byte[] record = new byte[length];
    int buffered = Math.min(length, window.remaining());
    window.get(record, 0, buffered);
    segment.read(offset + HEADER_BYTES + buffered, record, buffered, length - buffered);
    return checksum(ByteBuffer.wrap(record)) == checksum ? record : null;
  }
}
