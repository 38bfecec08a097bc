package dev.turngate.exporters;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import dev.turngate.journal.Disk;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.zip.GZIPInputStream;

/** How a file is kept once it has been rotated. */
public enum FileCompression {
  NONE(""),
  GZIP(".gz"),
  ZSTD(".zst");

  final String suffix;

  FileCompression(String suffix) {
    this.suffix = suffix;
  }

  /**
   * Replaces a file with its compressed form. A crash leaves the file, and at most a draft beside
   * it.
   */
  void compress(Path file) throws IOException {
    Path draft = file.resolveSibling("." + file.getFileName() + ".tmp");
    try (var channel =
            Disk.open(draft, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.DSYNC);
        OutputStream plain = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 20);
        OutputStream out = this == GZIP ? Compression.gzip(plain) : new ZstdOutputStream(plain)) {
      Files.copy(file, out);
    }
    Files.move(
        draft, file.resolveSibling(file.getFileName() + suffix), StandardCopyOption.ATOMIC_MOVE);
    Disk.syncFolder(file.resolveSibling("."));
    Files.delete(file);
  }

  ByteSource read(Path file) {
    return this == NONE
        ? MoreFiles.asByteSource(file)
        : new ByteSource() {
          @Override
          public InputStream openStream() throws IOException {
            InputStream in = Files.newInputStream(file);
            return FileCompression.this == GZIP ? new GZIPInputStream(in) : new ZstdInputStream(in);
          }
        };
  }
}
