package dev.turngate.export;

import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Signal;
import dev.turngate.turn.Parcel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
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
    LineFile.append(file, List.of());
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
    var lines = new ArrayList<byte[]>();
    for (Parcel parcel : batch) {
      lines.add(ProtoToJson.convert(parcel.body().plain(), parcel.signal().request()));
    }
    while (!lines.isEmpty()) {
      lines.subList(0, courier.persist(() -> appendWhatFits(lines))).clear();
    }
    courier.exported(batch.stream().mapToLong(Parcel::count).sum());
  }

  /** Returns how many lines it wrote: at least one, since a line is never split. */
  private synchronized int appendWhatFits(List<byte[]> lines) throws IOException {
    long size = Files.exists(file) ? Files.size(file) : 0;
    if (size > 0 && size + lines.get(0).length >= settings.maxBytes()) {
      rotate();
      size = 0;
    }
    int count = 0;
    do {
      size += lines.get(count++).length + 1;
    } while (count < lines.size() && size + lines.get(count).length < settings.maxBytes());
    LineFile.append(file, lines.subList(0, count));
    return count;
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
