package dev.turngate.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Trees;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.JsonRequest;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.privacy.Erasures;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The items that one destination refused. The file has a line of OTLP JSON for each, with the
 * destination's answer in one more member, which readers of OTLP ignore.
 */
public final class ParkedItems {
  /** At this size the exporter holds on to the next refused item. */
  public static final long MAX_BYTES = 256 << 20;

  private static final String REFUSAL = "refusal";

  /** One parked span, log record or metric. {@code refusal} is empty if the answer is not known. */
  public record Entry(Signal signal, Item item, String refusal) {}

  private interface Visitor {
    void accept(Entry entry) throws IOException;
  }

  private final Path file;

  /** Holds the items during a resend, and after a crash in one. */
  private final Path resending;

  private final Object resendLock = new Object();
  private final AtomicLong count = new AtomicLong();
  private volatile String lastRefusal = "";

  public ParkedItems(Path file) throws IOException {
    this.file = file;
    resending = file.resolveSibling(file.getFileName() + ".resending");
    for (Path each : List.of(resending, file)) {
      read(each, Long.MAX_VALUE, this::note);
    }
  }

  private void note(Entry entry) {
    count.incrementAndGet();
    lastRefusal = entry.refusal();
  }

  public Path file() {
    return file;
  }

  public long count() {
    return count.get();
  }

  /** Returns the answer to the latest item, or null if nothing is parked or it is not known. */
  public @Nullable String lastRefusal() {
    return count() == 0 || lastRefusal.isEmpty() ? null : lastRefusal;
  }

  synchronized void add(Entry entry, long maxBytes) throws IOException {
    LineFile.Line line =
        out -> {
          var json = new JsonRequest(out, entry.signal());
          json.add(entry.signal(), Requests.encode(List.of(entry.item())));
          json.finish(Map.of(REFUSAL, entry.refusal()));
        };
    if (LineFile.append(file, List.of(line), maxBytes) == 0) {
      throw new IOException(file + " is full; see `turngate parked`");
    }
    note(entry);
  }

  /** Describes the oldest entries, and holds one of them in memory at a time. */
  public synchronized <T> List<T> first(int most, Function<Entry, T> describe) throws IOException {
    var found = new ArrayList<T>();
    read(resending, most, entry -> found.add(describe.apply(entry)));
    read(file, most - (long) found.size(), entry -> found.add(describe.apply(entry)));
    return found;
  }

  /**
   * Replaces each entry with what {@code change} returns, or removes it for null. A crash meanwhile
   * can repeat an entry but loses none.
   */
  void rewrite(Function<Entry, @Nullable Entry> change) throws IOException {
    synchronized (resendLock) {
      moveBack(Function.identity());
      synchronized (this) {
        if (Files.exists(file)) {
          Files.move(file, resending);
        }
      }
      moveBack(change);
    }
  }

  private void moveBack(Function<Entry, ? extends @Nullable Entry> change) throws IOException {
    read(
        resending,
        Long.MAX_VALUE,
        entry -> {
          Entry kept = change.apply(entry);
          if (kept != null) {
            add(kept, Long.MAX_VALUE);
          }
          count.decrementAndGet();
        });
    Files.deleteIfExists(resending);
  }

  /** Deletes the entries that have been erased. */
  public void remove(Erasures erasures) throws IOException {
    var any = new AtomicBoolean();
    synchronized (resendLock) {
      synchronized (this) {
        for (Path each : List.of(resending, file)) {
          read(
              each,
              Long.MAX_VALUE,
              entry ->
                  any.compareAndSet(false, erasures.coverParked(entry.signal(), entry.item())));
        }
      }
      if (any.get()) {
        rewrite(entry -> erasures.coverParked(entry.signal(), entry.item()) ? null : entry);
      }
    }
  }

  /** Deletes every entry, and returns how many there were. */
  public long clear() throws IOException {
    synchronized (resendLock) {
      synchronized (this) {
        Files.deleteIfExists(resending);
        Files.deleteIfExists(file);
        return count.getAndSet(0);
      }
    }
  }

  private static void read(Path file, long most, Visitor visitor) throws IOException {
    if (!Files.exists(file)) {
      return;
    }
    try (var lines = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      String line;
      for (long read = 0; read < most && (line = lines.readLine()) != null; read++) {
        for (Entry entry : entries(line)) {
          visitor.accept(entry);
        }
      }
    }
  }

  /** Half a line that a crash left has no entry. Its item is still in the journal. */
  private static List<Entry> entries(String line) {
    Signal signal =
        Stream.of(Signal.values())
            .filter(each -> line.startsWith("{\"" + each.jsonList()))
            .findFirst()
            .orElse(Signal.TRACES);
    Slice json = Slice.of(line);
    try {
      List<Item> items = Requests.items(JsonToProto.convert(json, signal.request()));
      int member = line.lastIndexOf(",\"" + REFUSAL + "\":");
      String refusal =
          member < 0
              ? ""
              : Trees.parsed(TextNode.valueOf("{" + line.substring(member + 1)))
                  .path(REFUSAL)
                  .asText();
      return items.stream().map(item -> new Entry(signal, item, refusal)).toList();
    } catch (MalformedException e) {
      return List.of();
    }
  }
}
