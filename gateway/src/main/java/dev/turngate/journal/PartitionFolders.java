package dev.turngate.journal;

import dev.turngate.journal.Journals.Stage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Names the folders of the file journals. The first partition's are {@code intake} and {@code
 * turns}, and the second's {@code intake-1} and {@code turns-1}.
 */
public final class PartitionFolders {
  /** This matches the name of any journal's folder. */
  public static final String PATTERN = "(?:intake|turns|follow)(?:-[1-9]\\d?)?";

  private PartitionFolders() {}

  static Path of(Path dataDir, Stage stage, int partition) {
    return dataDir.resolve(stage.label() + (partition == 0 ? "" : "-" + partition));
  }

  static String stageOf(String name) {
    return name.split("-", -1)[0];
  }

  /**
   * Returns the folders that a stage has, in the order of their partitions. The first may be yet to
   * be made.
   */
  public static List<Path> list(Path dataDir, Stage stage) {
    return IntStream.iterate(
            0,
            partition -> partition == 0 || Files.isDirectory(of(dataDir, stage, partition)),
            partition -> partition + 1)
        .mapToObj(partition -> of(dataDir, stage, partition))
        .toList();
  }
}
