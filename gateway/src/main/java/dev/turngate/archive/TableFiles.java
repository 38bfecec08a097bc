package dev.turngate.archive;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.SpanId;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.TreeMap;

/** Sorts rows into a Parquet file for each table and day. The files' names all start alike. */
public final class TableFiles {
  private static final long MAX_BYTES = Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 16);
  private static final int MAX_OPEN_FILES = 64;

  /** The files' sizes are added up once in so many rows. */
  private static final int CHECK_EVERY_ROWS = 16;

  /** Stores one file, as {@link Storage#put} does. */
  public interface Sink {
    void put(String path, byte[] content) throws IOException;
  }

  private final Sink storage;
  private final String name;
  private final Map<String, ParquetFile> byFolder = new TreeMap<>();
  private long rows;
  private int round;

  public TableFiles(Sink storage, String name) {
    this.storage = storage;
    this.name = name;
  }

  /** Returns a name that no other writer has, and that sorts by time. */
  public static String newName(Clock clock) {
    return DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss")
            .format(clock.instant().atZone(ZoneOffset.UTC))
        + "-"
        + SpanId.hex(new SecureRandom().nextLong());
  }

  public void add(Table table, JsonNode row) throws IOException {
    byFolder
        .computeIfAbsent(
            table.label() + "/date=" + table.date(row), first -> new ParquetFile(table))
        .add(row);
    if (byFolder.size() > MAX_OPEN_FILES
        || (++rows % CHECK_EVERY_ROWS == 0
            && byFolder.values().stream().mapToLong(ParquetFile::bytes).sum() > MAX_BYTES)) {
      flush();
    }
  }

  /** Stores the rows so far. */
  public void flush() throws IOException {
    for (var file : byFolder.entrySet()) {
      storage.put(file.getKey() + "/" + name + "-" + round + ".parquet", file.getValue().finish());
    }
    byFolder.clear();
    round++;
  }
}
