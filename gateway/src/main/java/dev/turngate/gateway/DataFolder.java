package dev.turngate.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.journal.Disk;
import dev.turngate.journal.FileJournals;
import dev.turngate.journal.Journals;
import dev.turngate.journal.PartitionFolders;
import dev.turngate.store.SessionStore;
import java.io.Closeable;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The folder that holds all of a gateway's state, locked for one process while it is open. */
final class DataFolder implements Closeable {
  final Path root;
  private final FileChannel lock;

  DataFolder(Path folder) throws IOException {
    root = Disk.folder(folder.toAbsolutePath());
    lock = Disk.open(root.resolve("lock"));
    try {
      if (!tryLock()) {
        throw new IOException(root + " is in use by another Turngate; each needs its own data_dir");
      }
      FileJournals.checkFormat(root);
      SessionStore.checkFormat(store());
    } catch (IOException e) {
      lock.close();
      throw e;
    }
  }

  private boolean tryLock() throws IOException {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  /** Returns the folders of a journal's partitions. */
  List<Path> journal(Journals.Stage stage) {
    return PartitionFolders.list(root, stage);
  }

  Path store() {
    return root.resolve(SessionStore.FILE);
  }

  Path parked() {
    return root.resolve("parked");
  }

  Path parked(String exporter) {
    return parked().resolve(URLEncoder.encode(exporter, UTF_8) + ".jsonl");
  }

  List<String> exportersWithParked() {
    return Stream.ofNullable(parked().toFile().list())
        .flatMap(Stream::of)
        .filter(name -> name.contains(".jsonl"))
        .map(name -> URLDecoder.decode(name.substring(0, name.lastIndexOf(".jsonl")), UTF_8))
        .toList();
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
