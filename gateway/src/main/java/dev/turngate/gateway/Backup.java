package dev.turngate.gateway;

import dev.turngate.journal.Disk;
import dev.turngate.journal.FileJournals;
import dev.turngate.journal.Journals;
import dev.turngate.journal.PartitionFolders;
import dev.turngate.store.SessionStore;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A data folder as a zip file, taken while it is in use.
 *
 * <p>The order makes it consistent. Cursors and what has been followed come first, so each is at or
 * before the data that it points into. Then come the stages from the last to the first, so that
 * whatever has moved on in the meantime is in the copy of an earlier one. To the restored gateway
 * it looks like a crash.
 */
public final class Backup {

  /** The last entry. A file without it was cut short. */
  private static final String END = "turngate-backup";

  private Backup() {}

  /** The journals must be pinned. */
  static void write(DataFolder data, @Nullable SessionStore store, OutputStream out)
      throws IOException {
    var zip = new ZipOutputStream(out);
    zip.setLevel(Deflater.BEST_SPEED);
    addAll(zip, data, data.journal(Journals.Stage.FOLLOW), ".cursor");
    addAll(zip, data, data.journal(Journals.Stage.FOLLOW), ".log");
    addAll(zip, data, data.journal(Journals.Stage.TURNS), ".cursor");
    addAll(zip, data, data.journal(Journals.Stage.INTAKE), ".cursor");
    if (store != null) {
      Path copy = data.root.resolve("backup.tmp");
      try {
        if (store.copyTo(copy)) {
          add(zip, SessionStore.FILE, copy);
        }
      } finally {
        Files.deleteIfExists(copy);
      }
    }
    addAll(zip, data, List.of(data.parked()), "");
    addAll(zip, data, data.journal(Journals.Stage.TURNS), FileJournals.SECRET_FILE);
    addAll(zip, data, data.journal(Journals.Stage.TURNS), ".log");
    addAll(zip, data, data.journal(Journals.Stage.INTAKE), ".log");
    addAll(zip, data, List.of(data.root), "keys.yaml");
    zip.putNextEntry(new ZipEntry(END));
    zip.finish();
  }

  private static void addAll(
      ZipOutputStream zip, DataFolder data, List<Path> folders, String suffix) throws IOException {
    for (Path folder : folders) {
      try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
        for (Path file : files.filter(each -> each.toString().endsWith(suffix)).sorted().toList()) {
          add(zip, data.root.relativize(file).toString().replace('\\', '/'), file);
        }
      }
    }
  }

  private static void add(ZipOutputStream zip, String name, Path file) throws IOException {
    zip.putNextEntry(new ZipEntry(name));
    Files.copy(file, zip);
  }

  /** Throws unless the file is a whole backup. */
  public static ZipFile open(Path file) throws IOException {
    try {
      var zip = new ZipFile(file.toFile());
      if (zip.getEntry(END) != null) {
        return zip;
      }
      zip.close();
    } catch (ZipException e) {
      throw new IOException(file + " is not a whole Turngate backup: " + e.getMessage(), e);
    }
    throw new IOException(file + " is not a Turngate backup");
  }

  /** Into a folder that is empty or missing. */
  public static void restore(Path file, Path folder) throws IOException {
    try (ZipFile zip = open(file);
        var present = Files.list(Disk.folder(folder))) {
      if (present.anyMatch(each -> !each.endsWith("lost+found"))) {
        throw new IOException(
            folder + " is not empty; move it away, or restore to another data_dir");
      }
      for (ZipEntry entry : zip.stream().filter(each -> !each.getName().equals(END)).toList()) {
        if (!entry.getName().matches("((" + PartitionFolders.PATTERN + "|parked)/)?\\w[\\w.%-]*")) {
          throw new IOException(file + " has an entry that no backup has");
        }
        extract(zip, entry, folder.resolve(entry.getName()));
      }
    }
  }

  private static void extract(ZipFile zip, ZipEntry entry, Path target) throws IOException {
    Path folder = Disk.folder(Objects.requireNonNull(target.getParent()));
    try (var in = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
        var out = Disk.open(target)) {
      in.transferTo(Channels.newOutputStream(out));
      if (in.getChecksum().getValue() != entry.getCrc()) {
        throw new IOException(entry.getName() + " is damaged in the backup");
      }
      out.force(true);
    }
    Disk.syncFolder(folder);
  }
}
