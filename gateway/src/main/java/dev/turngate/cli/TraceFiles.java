package dev.turngate.cli;

import com.google.common.io.CountingInputStream;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.TraceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongConsumer;

/** Trace files as a command line names them. */
final class TraceFiles {
  private TraceFiles() {}

  /** {@code progress} hears how many bytes of the file have been read. */
  static void read(Path file, LongConsumer progress, TraceFile.Sink sink)
      throws IOException, InterruptedException {
    boolean piped = file.toString().equals("-");
    if (Files.isDirectory(file)) {
      throw new IOException(file + " is a folder; name the files in it");
    }
    try (var in = new CountingInputStream(piped ? System.in : Files.newInputStream(file))) {
      TraceFile.read(
          in,
          (signal, request) -> {
            sink.accept(signal, request);
            progress.accept(in.getCount());
          });
    } catch (MalformedException e) {
      throw new IOException((piped ? "standard input" : file) + ": " + e.getMessage(), e);
    }
  }
}
