package dev.turngate.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the records that the gateway fails on again and again, so that the records behind them can
 * go on. Each file holds OTLP protobuf as it was in the journal. Any thread may use it.
 */
public final class SetAside {
  /** The name of its folder in the data folder. */
  public static final String FOLDER = "set-aside";

  private static final Logger log = LoggerFactory.getLogger(SetAside.class);
  private static final int TRIES = 3;

  /** The heap may have been full of other work, so a lack of memory gets more tries. */
  private static final int TRIES_FOR_MEMORY = 12;

  /** A smaller record is never the cause of a lack of memory. */
  private static final long MIN_BYTES_TO_FILL_THE_HEAP = 1 << 20;

  /** Writes export requests one after another, which makes one request. */
  public interface Content {
    void writeTo(OutputStream file) throws IOException;
  }

  private final Path folder;

  public SetAside(Path dataFolder, MeterRegistry meters) {
    folder = dataFolder.resolve(FOLDER);
    Gauge.builder("turngate.set.aside.files", () -> count(dataFolder))
        .description("Files of records that the gateway failed on and set aside")
        .register(meters);
  }

  private static int count(Path dataFolder) {
    String[] names = dataFolder.resolve(FOLDER).toFile().list();
    return names == null ? 0 : names.length;
  }

  /**
   * Whether work on so many bytes has failed often enough, for a cause that lies in the bytes and
   * not in a disk or a network.
   */
  public static boolean isHopeless(Throwable fault, int failures, long bytes) {
    return fault instanceof OutOfMemoryError
        ? failures >= TRIES_FOR_MEMORY && bytes >= MIN_BYTES_TO_FILL_THE_HEAP
        : failures >= TRIES
            && (fault instanceof RuntimeException || fault instanceof StackOverflowError)
            && !(fault instanceof UncheckedIOException);
  }

  /** Returns once the file is durable. A repeat under the same name replaces it. */
  public void keep(String name, Throwable fault, Content content) throws IOException {
    Path file = Disk.folder(folder).resolve(URLEncoder.encode(name, UTF_8) + ".pb");
    try (FileChannel out = Disk.open(file, StandardOpenOption.TRUNCATE_EXISTING)) {
      content.writeTo(Channels.newOutputStream(out));
      out.force(true);
    }
    Disk.syncFolder(folder);
    log.error("Set {} aside, because the gateway fails on it at every try", file, fault);
  }
}
