package dev.turngate.archive;

import java.io.Closeable;
import java.io.IOException;

/** Where an archive's files are. A path is relative to its root, with slashes. */
public interface Storage extends Closeable {
  /** Returns once the file is durable. A reader sees all of it or none. */
  void put(String path, byte[] content) throws IOException;

  /** Deletes the files anywhere below a folder whose names have this text in them. */
  void delete(String folder, String partOfName) throws IOException;

  @Override
  default void close() {}
}
