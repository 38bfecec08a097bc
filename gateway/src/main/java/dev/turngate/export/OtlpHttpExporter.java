package dev.turngate.export;

import dev.turngate.export.OtlpHttpClient.Answer;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Parcel;
import dev.turngate.turn.Passage;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sends turns to a provider or a Collector over OTLP/HTTP. */
public final class OtlpHttpExporter implements Exporter {
  /** Where to send each signal that it takes, and how. */
  public record Settings(
      Map<Signal, URI> urls,
      Map<String, String> headers,
      Encoding encoding,
      Compression compression,
      Duration timeout,
      int concurrency) {}

  /** Before compression. It is within the limit of every provider we know. */
  private static final int MAX_REQUEST_BYTES = 3_000_000;

  private final Settings settings;
  private final OtlpHttpClient client;
  private final Path parked;

  /** What the destination will not take is appended to {@code parked}. */
  public OtlpHttpExporter(Settings settings, Path parked, Clock clock) {
    this.settings = settings;
    this.parked = parked;
    this.client = new OtlpHttpClient(settings, clock);
  }

  @Override
  public Set<Signal> signals() {
    return settings.urls().keySet();
  }

  @Override
  public int concurrency() {
    return settings.concurrency();
  }

  /** JSON is up to twice the size as a rule. Where it is more, {@link #send} splits the batch. */
  @Override
  public int batchBytes() {
    return settings.encoding() == Encoding.JSON ? MAX_REQUEST_BYTES / 2 : MAX_REQUEST_BYTES;
  }

  @Override
  public void deliver(List<Parcel> batch, Courier courier) throws Courier.Stopped {
    send(batch.get(0).signal(), courier.persist(() -> items(batch)), courier);
  }

  private static List<Item> items(List<Parcel> batch) {
    var items = new ArrayList<Item>();
    batch.forEach(parcel -> Requests.forEach(parcel.body().plain(), items::add));
    return items;
  }

  /** Empty if the items make too large a request. */
  private Slice body(Signal signal, List<Item> items) {
    Slice encoded = settings.encoding().encode(Requests.encode(items), signal.request());
    boolean tooLarge = encoded.length() > MAX_REQUEST_BYTES && items.size() > 1;
    return tooLarge ? Slice.EMPTY : settings.compression().apply(encoded);
  }

  private void send(Signal signal, List<Item> items, Courier courier) throws Courier.Stopped {
    Slice body = courier.persist(() -> body(signal, items));
    if (body.length() == 0) {
      sendHalves(signal, items, courier);
      return;
    }
    Answer answer = courier.persist(() -> client.post(signal, body));
    int count = signal.count(items);
    if (answer instanceof Answer.Accepted accepted) {
      long rejected = Math.max(0, Math.min(accepted.rejected(), count));
      courier.exported(count - rejected);
      courier.rejected(rejected);
      if (rejected > 0) {
        courier.warn("was told that " + rejected + " items were dropped: " + accepted.message());
      }
    } else if (items.size() > 1) {
      sendHalves(signal, items, courier);
    } else if (answer instanceof Answer.Refused refused) {
      courier.persist(() -> park(signal, items));
      courier.parked(count);
      courier.warn("got HTTP " + refused.status() + " for one item, which is now in " + parked);
    }
  }

  /** Finds a size that passes, or the one item that is at fault. */
  private void sendHalves(Signal signal, List<Item> items, Courier courier) throws Courier.Stopped {
    List<Item> first = items.subList(0, items.size() / 2);
    send(signal, first, courier);
    try {
      send(signal, items.subList(first.size(), items.size()), courier);
    } catch (Courier.Stopped e) {
      throw e.after(signal.count(first));
    }
  }

  private synchronized int park(Signal signal, List<Item> items) throws IOException {
    return LineFile.append(parked, List.of(Passage.of(signal, items)), Long.MAX_VALUE);
  }
}
