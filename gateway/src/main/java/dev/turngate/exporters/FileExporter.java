package dev.turngate.exporters;

import dev.turngate.export.Exporter;
import dev.turngate.export.ExporterContext;
import dev.turngate.export.ExporterSettings;
import dev.turngate.export.LineFile;
import dev.turngate.otlp.Signal;
import dev.turngate.route.Subscription;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import dev.turngate.turn.ExportRecord;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Appends OTLP JSON lines to a file, as the Collector's file exporter writes them. Each record is
 * written exactly once.
 */
public final class FileExporter implements Exporter {
  /**
   * Where to write and when to rotate.
   *
   * @param maxBytes the size that the file is not to pass
   * @param maxBackups how many rotated files to keep
   */
  public record Settings(
      Path path,
      long maxBytes,
      int maxBackups,
      FileCompression compression,
      Subscription subscription)
      implements ExporterSettings {
    private static final long DEFAULT_ROTATION_BYTES = 100 << 20;
    private static final int DEFAULT_BACKUPS = 100;

    public static Settings read(Setting exporter) {
      exporter.refuse("compression", "goes under rotation, as in rotation: {compression: zstd}");
      ExporterSettings.allow(exporter, "path", "rotation", "signals", "normalize");
      Setting rotation = exporter.get("rotation").allow("max_size", "max_backups", "compression");
      return new Settings(
          Values.path(exporter.get("path")),
          Values.bytes(
              rotation.get("max_size"),
              rotation.isListed() ? DEFAULT_ROTATION_BYTES : Long.MAX_VALUE),
          Values.integer(rotation.get("max_backups"), DEFAULT_BACKUPS, 1, 1_000_000),
          Values.choice(rotation.get("compression"), FileCompression.NONE),
          ExporterSettings.forward(exporter, false));
    }

    @Override
    public Claim claim() {
      return new Claim("file", path.toAbsolutePath().normalize());
    }

    @Override
    public Exporter open(ExporterContext context) throws IOException {
      return new FileExporter(
          new RotatingFile(path, maxBytes, maxBackups, compression, context.clock()));
    }
  }

  private final RotatingFile file;

  private FileExporter(RotatingFile file) {
    this.file = file;
  }

  @Override
  public int batchBytes() {
    return 2 << 20;
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    return new Appender(signal, checkpoint);
  }

  /**
   * Writes one sender's lines. Its checkpoint is a place in the file, and the lines of every record
   * beyond its cursor come after that place.
   */
  private final class Appender implements Sender {
    private final Signal signal;
    private final Checkpoint checkpoint;

    /**
     * This is null at the start and after a failure, when only the file can say what was written.
     */
    private @Nullable WrittenLines written;

    Appender(Signal signal, Checkpoint checkpoint) {
      this.signal = signal;
      this.checkpoint = checkpoint;
    }

    @Override
    public Receipt send(List<ExportRecord> batch) throws IOException {
      synchronized (file) {
        WrittenLines earlier =
            written != null
                ? written
                : new WrittenLines(
                    signal,
                    checkpoint.get().isEmpty()
                        ? InputStream.nullInputStream()
                        : file.readAfter(checkpoint.get()));
        written = null;
        int found = 0;
        while (found < batch.size() && earlier.remove(batch.get(found))) {
          found++;
        }
        if (found == 0) {
          checkpoint.save(file.end());
        }
        if (found < batch.size()) {
          file.append(batch.stream().skip(found).map(LineFile.Line::of).toList());
          earlier.clear();
        }
        if (earlier.isEmpty()) {
          checkpoint.set(file.end());
        }
        written = earlier;
        return Receipt.ALL_KEPT;
      }
    }
  }
}
