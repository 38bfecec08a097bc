package dev.turngate.export;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** What the gateway gives an exporter to work with. One thread at a time may use it. */
public final class ExporterContext implements Closeable {
  /** Opens a shared resource. */
  public interface Opener<T> {
    T open() throws IOException;
  }

  private final Path dataDir;
  private final Clock clock;
  private final int partitions;
  private final Map<Class<?>, Closeable> shared = new HashMap<>();

  public ExporterContext(Path dataDir, int partitions, Clock clock) {
    this.partitions = partitions;
    this.dataDir = dataDir;
    this.clock = clock;
  }

  public Path dataDir() {
    return dataDir;
  }

  /** Returns how many senders an exporter may have for each signal. */
  public int partitions() {
    return partitions;
  }

  public Clock clock() {
    return clock;
  }

  /**
   * Returns the one resource of this type, and opens it on first use. It outlives reloads, since
   * readers may be using it.
   */
  public <T extends Closeable> T shared(Class<T> type, Opener<T> opener) throws IOException {
    if (!shared.containsKey(type)) {
      shared.put(type, opener.open());
    }
    return type.cast(Objects.requireNonNull(shared.get(type)));
  }

  @Override
  public void close() throws IOException {
    for (Closeable resource : shared.values()) {
      resource.close();
    }
  }
}
