package dev.turngate.archive;

import dev.turngate.journal.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** An archive on this machine's disk. */
public record Folder(Path root) implements Storage {
  /** Readers of tables skip a file whose name starts with a dot. */
  @Override
  public void put(String path, byte[] content) throws IOException {
    Path file = root.resolve(path);
    Path day = Disk.folder(Objects.requireNonNull(file.getParent()));
    Disk.replace(file, day.resolve("." + file.getFileName() + ".tmp"), content);
    for (Path folder : List.of(day, day.resolve(".."), root)) {
      Disk.syncFolder(folder);
    }
  }

  @Override
  public void delete(String folder, String partOfName) throws IOException {
    try (Stream<Path> files = Files.walk(Disk.folder(root.resolve(folder)))) {
      for (Path file :
          files.filter(each -> String.valueOf(each.getFileName()).contains(partOfName)).toList()) {
        Files.delete(file);
        Disk.syncFolder(Objects.requireNonNull(file.getParent()));
      }
    } catch (UncheckedIOException e) {
      throw e.getCause(); // Another writer's draft may be renamed during the walk.
    }
  }
}
