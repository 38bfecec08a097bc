package dev.turngate.exporters;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.io.ByteSource;
import dev.turngate.export.LineFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A file of lines that is renamed when it is full, and its earlier files. Callers synchronize on
 * it.
 */
final class RotatingFile {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH-mm-ss.SSS").withZone(ZoneOffset.UTC);

  private final Path file;
  private final long maxBytes;
  private final int maxBackups;
  private final FileCompression compression;
  private final Clock clock;
  private final String stem;
  private final String extension;
  private final Pattern backupName;
  private Instant lastRotation;

  /** Fails now if the file cannot be written. */
  RotatingFile(Path path, long maxBytes, int maxBackups, FileCompression compression, Clock clock)
      throws IOException {
    this.compression = compression;
    file = path.toAbsolutePath();
    this.maxBytes = maxBytes;
    this.maxBackups = maxBackups;
    this.clock = clock;
    String name = String.valueOf(file.getFileName());
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    stem = name.substring(0, dot);
    extension = name.substring(dot);
    backupName =
        Pattern.compile(
            Pattern.quote(stem)
                + "-(\\d{4}-\\d\\d-\\d\\dT\\d\\d-\\d\\d-\\d\\d\\.\\d{3})"
                + Pattern.quote(extension)
                + "(\\.gz|\\.zst)?");
    LineFile.append(file, List.of(), maxBytes);
    NavigableMap<Instant, Path> backups = backups();
    lastRotation = backups.isEmpty() ? Instant.EPOCH : backups.lastKey();
  }

  /** Returns once the lines are durable. If it throws, the first few may be. */
  void append(List<LineFile.Line> lines) throws IOException {
    for (int done = 0; done < lines.size(); ) {
      done += LineFile.append(file, lines.subList(done, lines.size()), maxBytes);
      if (done < lines.size()) {
        rotate();
      }
    }
  }

  private void rotate() throws IOException {
    Instant stamp =
        Comparators.max(Instant.ofEpochMilli(clock.millis()), lastRotation.plusMillis(1));
    Files.move(file, file.resolveSibling(stem + "-" + STAMP.format(stamp) + extension));
    lastRotation = stamp;
    for (Path old : Iterables.skip(backups().descendingMap().values(), maxBackups)) {
      Files.delete(old);
    }
    for (Path backup : backups().values()) {
      if (compression != FileCompression.NONE && compressionOf(backup) == FileCompression.NONE) {
        compression.compress(backup);
      }
    }
  }

  private FileCompression compressionOf(Path path) {
    Matcher name = backupName.matcher(String.valueOf(path.getFileName()));
    String suffix = name.matches() ? name.group(2) : null;
    return Stream.of(FileCompression.values())
        .filter(each -> each.suffix.equals(suffix))
        .findFirst()
        .orElse(FileCompression.NONE);
  }

  private NavigableMap<Instant, Path> backups() throws IOException {
    var backups = new TreeMap<Instant, Path>();
    try (var siblings = Files.newDirectoryStream(file.resolveSibling("."))) {
      for (Path sibling : siblings) {
        Matcher name = backupName.matcher(String.valueOf(sibling.getFileName()));
        if (name.matches()) {
          // A crash can leave both forms, and the plain one is then compressed again.
          backups.merge(
              STAMP.parse(name.group(1), Instant::from),
              sibling,
              BinaryOperator.minBy(Comparator.comparing(this::compressionOf)));
        }
      }
    }
    return backups;
  }

  /**
   * Names the place where the next line will go: the time of the last rotation, and the file's
   * size.
   */
  String end() throws IOException {
    return lastRotation.toEpochMilli() + " " + (Files.exists(file) ? Files.size(file) : 0);
  }

  /** Reads what was appended after a place that {@link #end} named, through any rotations since. */
  InputStream readAfter(String place) throws IOException {
    String[] numbers = place.split(" ", 2);
    var files =
        new ArrayList<>(
            backups().tailMap(Instant.ofEpochMilli(Long.parseLong(numbers[0])), false).values());
    if (Files.exists(file)) {
      files.add(file);
    }
    List<ByteSource> sources = files.stream().map(each -> compressionOf(each).read(each)).toList();
    long size = Long.parseLong(numbers[1]);
    // A file that is shorter than it was has been replaced by another program.
    long start = !files.isEmpty() && sources.get(0).size() >= size ? size : 0;
    return ByteSource.concat(
            IntStream.range(0, files.size())
                .mapToObj(i -> sources.get(i).slice(i == 0 ? start : 0, Long.MAX_VALUE - start))
                .toList())
        .openStream();
  }
}
