package dev.turngate.export;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.turngate.journal.Disk;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.ExportRecord;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/**
 * A file of OTLP JSON lines. It is opened for each append, so that another program may move it away
 * at any time.
 */
public final class LineFile {
  private static final Slice LINE_START = Slice.of("{\"resource");
  private static final int BUFFER_BYTES = 64 << 10;

  /** Writes one line, without its line break. */
  public interface Line {
    void writeTo(OutputStream out) throws IOException;

    static Line of(ExportRecord record) {
      return out -> ProtoToJson.write(record.body().plain(), record.signal().request(), out);
    }
  }

  private LineFile() {}

  /**
   * Appends lines for as long as the file stays within {@code maxBytes}, though an empty file takes
   * any one line. Returns how many are now durable; on failure, none is in the file.
   */
  public static int append(Path file, List<Line> lines, long maxBytes) throws IOException {
    Path folder = Disk.folder(file.toAbsolutePath().resolve("..").normalize());
    try (var channel = Disk.open(file)) {
      long start = finishLastLine(channel);
      try {
        int written = write(lines, channel.position(start), maxBytes);
        channel.force(false);
        if (start == 0) {
          Disk.syncFolder(folder);
        }
        return written;
      } catch (IOException | OutOfMemoryError e) {
        channel.truncate(start);
        throw e;
      }
    }
  }

  /**
   * A line may be six times the size of its record, so it is streamed, and taken back if it does
   * not fit.
   */
  private static int write(List<Line> lines, FileChannel channel, long maxBytes)
      throws IOException {
    var out = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
    for (int i = 0; i < lines.size(); i++) {
      long lineStart = channel.position();
      lines.get(i).writeTo(out);
      out.write('\n');
      out.flush();
      if (lineStart > 0 && channel.position() > maxBytes) {
        channel.truncate(lineStart);
        return i;
      }
    }
    return lines.size();
  }

  /**
   * Cuts off half a line that a crash left, whose batch is about to be repeated. Anything else that
   * lacks a line break is given one. Returns the size.
   */
  private static long finishLastLine(FileChannel channel) throws IOException {
    long lineStart = lastLineStart(channel);
    if (lineStart == channel.size()) {
      return lineStart;
    }
    if (isTorn(channel, lineStart)) {
      channel.truncate(lineStart);
    } else {
      channel.write(Slice.of("\n").buffer(), channel.size());
    }
    return channel.size();
  }

  private static long lastLineStart(FileChannel channel) throws IOException {
    var block = ByteBuffer.allocate(4096);
    for (long end = channel.size(); end > 0; end -= block.limit()) {
      block.clear().limit((int) Math.min(block.capacity(), end));
      channel.read(block, end - block.limit());
      for (int i = block.limit() - 1; i >= 0; i--) {
        if (block.get(i) == '\n') {
          return end - block.limit() + i + 1;
        }
      }
    }
    return 0;
  }

  private static boolean isTorn(FileChannel channel, long lineStart) throws IOException {
    byte[] head =
        Channels.newInputStream(channel.position(lineStart)).readNBytes(LINE_START.length());
    if (!LINE_START.startsWith(Slice.of(head))) {
      return false;
    }
    try (JsonParser line =
        JsonToProto.JSON
            .createParser(Channels.newInputStream(channel.position(lineStart)))
            .disable(JsonParser.Feature.AUTO_CLOSE_SOURCE)) {
      line.nextToken();
      line.skipChildren();
      return false;
    } catch (JsonProcessingException e) {
      return true;
    }
  }
}
