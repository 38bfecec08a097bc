package dev.turngate.journal;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * One file of a journal, named after the offset of its first record: a magic number, the format
 * version, then {@link Frames}.
 */
final class Segment implements Closeable {
  /** This version covers the framing, the records and the cursors' notes of both journals. */
  static final int FORMAT = 2;

  private static final int MAGIC = 0x54474A4C; // "TGJL"
  private static final int HEADER_BYTES = 8;
  private static final String SUFFIX = ".log";

  /** The JDK stages heap reads in a native buffer as large as the read, and keeps it. */
  private static final int MAX_READ_BYTES = 1 << 20;

  final long base;

  /** The offset after the last durable record. */
  volatile long end;

  private final Path file;
  private final FileChannel channel;

  private Segment(Path file, long base) throws IOException {
    this.file = file;
    this.base = base;
    this.channel = Disk.open(file);
    this.end = base + Math.max(0, channel.size() - HEADER_BYTES);
  }

  static List<Path> list(Path folder) throws IOException {
    try (var files = Files.list(folder)) {
      return files
          .filter(f -> f.getFileName().toString().matches("\\d{20}\\.log"))
          .sorted()
          .toList();
    }
  }

  /** Returns the file's format, or throws if it is too new. It changes nothing. */
  static int checkFormat(Path file) throws IOException {
    try (var in = Files.newInputStream(file)) {
      var header = ByteBuffer.wrap(in.readNBytes(HEADER_BYTES));
      if (header.remaining() < HEADER_BYTES) {
        return FORMAT;
      }
      if (header.getInt() != MAGIC) {
        throw new IOException(file + " is not a Turngate journal file");
      }
      int format = header.getInt();
      if (format > FORMAT) {
        throw new IOException(
            "%s was written by a newer Turngate (journal format %d; this one reads up to %d)"
                .formatted(file, format, FORMAT));
      }
      return format;
    }
  }

  /**
   * Raises the format in the header, so that an earlier release refuses what is appended from now
   * on.
   */
  void upgrade() throws IOException {
    if (checkFormat(file) < FORMAT) {
      channel.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, FORMAT), Integer.BYTES);
      channel.force(false);
    }
  }

  static Segment open(Path file) throws IOException {
    return new Segment(file, Long.parseLong(file.getFileName().toString().replace(SUFFIX, "")));
  }

  /** The file appears with its header or not at all. */
  static Segment create(Path folder, long base) throws IOException {
    Path file = folder.resolve(String.format(Locale.ROOT, "%020d%s", base, SUFFIX));
    Disk.replace(file, ByteBuffer.allocate(HEADER_BYTES).putInt(MAGIC).putInt(FORMAT).array());
    try {
      Disk.syncFolder(folder);
      return new Segment(file, base);
    } catch (IOException e) {
      Files.delete(file);
      throw e;
    }
  }

  void read(long offset, byte[] into, int at, int length) throws IOException {
    for (int done = 0; done < length; ) {
      var part = ByteBuffer.wrap(into, at + done, Math.min(length - done, MAX_READ_BYTES));
      int read = channel.read(part, position(offset + done));
      if (read < 0) {
        throw new EOFException(file + " is shorter than what was written to it");
      }
      done += read;
    }
  }

  /** Writes and empties the buffer; returns the offset after it. */
  long write(long offset, ByteBuffer buffer) throws IOException {
    buffer.flip();
    while (buffer.hasRemaining()) {
      offset += channel.write(buffer, position(offset));
    }
    buffer.clear();
    return offset;
  }

  void sync() throws IOException {
    channel.force(false);
  }

  void cutAt(long offset) throws IOException {
    channel.truncate(position(offset));
    end = offset;
    sync();
  }

  /** Copies unreadable bytes to a file beside the segment, which nothing deletes. */
  Path setAside(long from, long to) throws IOException {
    Path copy = file.resolveSibling(from + ".damaged");
    try (var out = Disk.open(copy)) {
      channel.transferTo(position(from), to - from, out);
    }
    return copy;
  }

  private long position(long offset) {
    return HEADER_BYTES + offset - base;
  }

  void delete() throws IOException {
    close();
    Files.delete(file);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
