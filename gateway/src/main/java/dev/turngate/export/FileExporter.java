package dev.turngate.export;

import dev.turngate.otlp.Signal;
import dev.turngate.turn.Parcel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Appends OTLP JSON lines to a file, as the Collector's file exporter writes them. */
public final class FileExporter implements Exporter {
  /**
   * Where to write and when to rotate.
   *
   * @param maxBytes the size that the file is not to pass
   * @param maxBackups how many rotated files to keep
   */
  public record Settings(Path path, long maxBytes, int maxBackups, Set<Signal> signals) {}

  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH-mm-ss.SSS").withZone(ZoneOffset.UTC);

  private final Settings settings;
  private final Path file;
  private final Clock clock;
  private final String stem;
  private final String extension;
  private Instant lastRotation = Instant.MIN;

  /** Fails now if the file cannot be written. */
  public FileExporter(Settings settings, Clock clock) throws IOException {
    this.settings = settings;
    this.clock = clock;
    file = settings.path().toAbsolutePath();
    String name = String.valueOf(file.getFileName());
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    stem = name.substring(0, dot);
    extension = name.substring(dot);
    LineFile.append(file, List.of(), settings.maxBytes());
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
  public void deliver(List<Parcel> batch, Courier courier) throws Courier.Stopped {
    int settled = 0;
    for (int done = 0; done < batch.size(); ) {
      List<Parcel> rest = batch.subList(done, batch.size());
      try {
        int lines = courier.persist(() -> append(rest));
        int count = rest.subList(0, lines).stream().mapToInt(Parcel::count).sum();
        courier.exported(count);
        settled += count;
        done += lines;
      } catch (Courier.Stopped e) {
        throw e.after(settled);
      }
    }
  }

  /** Returns how many it wrote: none if the file was full, and is now rotated. */
  private synchronized int append(List<Parcel> parcels) throws IOException {
    int written = LineFile.append(file, parcels, settings.maxBytes());
    if (written == 0) {
      rotate();
    }
    return written;
  }

  private void rotate() throws IOException {
    Instant now = clock.instant();
    Instant earliest = lastRotation.plusMillis(1);
    lastRotation = now.isBefore(earliest) ? earliest : now;
    Files.move(file, file.resolveSibling(stem + "-" + STAMP.format(lastRotation) + extension));

    var backup =
        Pattern.compile(
            Pattern.quote(stem)
                + "-\\d{4}-\\d\\d-\\d\\dT[-\\d]{8}\\.\\d{3}"
                + Pattern.quote(extension));
    try (var siblings = Files.list(file.resolveSibling("."))) {
      List<Path> surplus =
          siblings
              .filter(each -> backup.matcher(String.valueOf(each.getFileName())).matches())
              .sorted(Comparator.reverseOrder())
              .skip(settings.maxBackups())
              .toList();
      for (Path old : surplus) {
        Files.delete(old);
      }
    }
  }
}
