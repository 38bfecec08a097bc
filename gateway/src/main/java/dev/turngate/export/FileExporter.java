package dev.turngate.export;

import dev.turngate.otlp.Signal;
import dev.turngate.turn.Parcel;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Set;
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
  public record Settings(Path path, long maxBytes, int maxBackups, Set<Signal> signals) {}

  private final Settings settings;
  private final RotatingFile file;

  /** Fails now if the file cannot be written. */
  public FileExporter(Settings settings, Clock clock) throws IOException {
    this.settings = settings;
    file = new RotatingFile(settings.path(), settings.maxBytes(), settings.maxBackups(), clock);
  }

  @Override
  public Set<Signal> signals() {
    return settings.signals();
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
   * Its checkpoint is a place in the file. The lines of every record beyond its cursor come after
   * that place.
   */
  private final class Appender implements Sender {
    private final Signal signal;
    private final Checkpoint checkpoint;

    /** Null at the start and after a failure, when the file has to be read to know. */
    private @Nullable WrittenLines written;

    Appender(Signal signal, Checkpoint checkpoint) {
      this.signal = signal;
      this.checkpoint = checkpoint;
    }

    @Override
    public Receipt send(List<Parcel> batch) throws IOException {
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
