package dev.turngate.journal;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * File operations that survive a power cut, and keep new files to their owner: they hold prompts.
 */
public final class Disk {
  private Disk() {}

  /** Opens a file for reading and writing, and makes it if it is missing. */
  public static FileChannel open(Path file, OpenOption... more) throws IOException {
    Set<OpenOption> options = new HashSet<>(List.of(CREATE, READ, WRITE));
    options.addAll(List.of(more));
    return FileChannel.open(file, options, permitting(file, "rw-------"));
  }

  /** Makes the folder and those above it, where they are missing. */
  public static Path folder(Path folder) throws IOException {
    return Files.isDirectory(folder)
        ? folder
        : Files.createDirectories(folder, permitting(folder, "rwx------"));
  }

  private static FileAttribute<?>[] permitting(Path path, String permissions) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }

  /** Afterwards the file has its old content or the new, never a mix. */
  public static void replace(Path file, byte[] content) throws IOException {
    replace(file, file.resolveSibling(file.getFileName() + ".tmp"), content);
  }

  /** This does the same by way of the given draft. */
  public static void replace(Path file, Path draft, byte[] content) throws IOException {
    try (var out = Channels.newOutputStream(open(draft, TRUNCATE_EXISTING, SYNC))) {
      out.write(content);
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Makes new names in the folder durable. Only POSIX systems need that, or allow it. */
  public static void syncFolder(Path folder) throws IOException {
    if (isPosix(folder)) {
      try (var channel = FileChannel.open(folder, READ)) {
        channel.force(true);
      }
    }
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
