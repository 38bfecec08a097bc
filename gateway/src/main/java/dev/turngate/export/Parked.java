package dev.turngate.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.otlp.Item;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Passage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** The items that one destination refused, in a file of OTLP JSON lines with one on each. */
public final class Parked {
  /** At this size its exporter holds on to the next refused item, and so to all after it. */
  public static final long MAX_BYTES = 256 << 20;

  /** One parked span, log record or metric. */
  public record Entry(Signal signal, Item item) {}

  interface Visitor {
    void accept(Entry entry) throws IOException;
  }

  private final Path file;

  /** Holds the items during a resend, and after a crash in one. */
  private final Path resending;

  private final AtomicLong count = new AtomicLong();

  public Parked(Path file) throws IOException {
    this.file = file;
    resending = file.resolveSibling(file.getFileName() + ".resending");
    for (Path each : List.of(resending, file)) {
      read(each, Long.MAX_VALUE, entry -> count.incrementAndGet());
    }
  }

  public Path file() {
    return file;
  }

  public long count() {
    return count.get();
  }

  synchronized void add(Entry entry, long maxBytes) throws IOException {
    if (LineFile.append(file, List.of(Passage.of(entry.signal(), List.of(entry.item()))), maxBytes)
        == 0) {
      throw new IOException(file + " is full; see `turngate parked`");
    }
    count.incrementAndGet();
  }

  /** The oldest, without what they hold. */
  public synchronized <T> List<T> first(int most, Function<Entry, T> describe) throws IOException {
    var found = new ArrayList<T>();
    read(resending, most, entry -> found.add(describe.apply(entry)));
    read(file, most - (long) found.size(), entry -> found.add(describe.apply(entry)));
    return found;
  }

  /**
   * Hands over each item, which the visitor parks again or is done with. One thread at a time may.
   */
  void takeAll(Visitor visitor) throws IOException {
    take(visitor);
    synchronized (this) {
      if (Files.exists(file)) {
        Files.move(file, resending);
      }
    }
    take(visitor);
  }

  private void take(Visitor visitor) throws IOException {
    read(
        resending,
        Long.MAX_VALUE,
        entry -> {
          visitor.accept(entry);
          count.decrementAndGet();
        });
    Files.deleteIfExists(resending);
  }

  /** Returns how many there were. */
  public synchronized long clear() throws IOException {
    Files.deleteIfExists(resending);
    Files.deleteIfExists(file);
    return count.getAndSet(0);
  }

  private static void read(Path file, long most, Visitor visitor) throws IOException {
    if (!Files.exists(file)) {
      return;
    }
    try (var lines = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      String line;
      for (long read = 0; read < most && (line = lines.readLine()) != null; read++) {
        Signal signal =
            line.startsWith("{\"resourceLogs")
                ? Signal.LOGS
                : line.startsWith("{\"resourceMetrics") ? Signal.METRICS : Signal.TRACES;
        for (Item item : items(line, signal)) {
          visitor.accept(new Entry(signal, item));
        }
      }
    }
  }

  /** Half a line that a crash left has none. Its item is still in the journal. */
  private static List<Item> items(String line, Signal signal) {
    try {
      return Requests.items(JsonToProto.convert(Slice.of(line), signal.request()));
    } catch (MalformedException e) {
      return List.of();
    }
  }
}
