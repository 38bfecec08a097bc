package dev.turngate.export;

import dev.turngate.export.OtlpHttpClient.Answer;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Parcel;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends turns to a provider or a Collector over OTLP/HTTP. */
public final class OtlpHttpExporter implements Exporter {
  /** Where to send each signal that it takes, and how. */
  public record Settings(
      Map<Signal, URI> urls,
      Map<String, String> headers,
      Encoding encoding,
      Compression compression,
      Duration timeout,
      int concurrency,
      @Nullable URI proxy,
      @Nullable Path caFile) {
    @Override
    public String toString() {
      return "an OTLP destination"; // Its URLs and headers hold keys.
    }
  }

  /** Before compression. It is within the limit of every provider we know. */
  private static final int MAX_REQUEST_BYTES = 3_000_000;

  private final Settings settings;
  private final OtlpHttpClient client;
  final Parked parked;

  public OtlpHttpExporter(Settings settings, Parked parked, Clock clock) throws IOException {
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
    Signal signal = batch.get(0).signal();
    Slice whole = courier.persist(() -> joined(batch));
    if (whole.length() > 0
        && courier.persist(() -> client.post(signal, whole)) instanceof Answer.Accepted accepted) {
      count(accepted, Parcel.news(batch), courier);
    } else {
      send(signal, courier.persist(() -> items(batch)), courier);
    }
  }

  /**
   * Frames in a row are one stream, and requests in a row are one request. Empty if that will not
   * do.
   */
  private Slice joined(List<Parcel> batch) {
    if (settings.compression() != Compression.ZSTD_FRAMES
        || settings.encoding() != Encoding.PROTO
        || batch.stream().mapToLong(parcel -> parcel.body().plainBytes()).sum()
            > MAX_REQUEST_BYTES) {
      return Slice.EMPTY;
    }
    var frames =
        new ProtoWriter(batch.stream().mapToInt(parcel -> parcel.body().frame().length()).sum());
    batch.forEach(parcel -> frames.raw(parcel.body().frame()));
    return frames.slice();
  }

  private static void count(Answer.Accepted answer, long items, Courier courier) {
    long rejected = Math.max(0, Math.min(answer.rejected(), items));
    courier.exported(items - rejected);
    courier.rejected(rejected);
    if (rejected > 0) {
      courier.warn("was told that " + rejected + " items were dropped: " + answer.message());
    }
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
    Answer answer =
        courier.persist(
            () -> {
              Answer got = client.post(signal, body);
              // In one try, so that when there is no room to park it, it is offered again.
              if (got instanceof Answer.Refused && items.size() == 1) {
                parked.add(new Parked.Entry(signal, items.get(0)), Parked.MAX_BYTES);
              }
              return got;
            });
    int count = signal.count(items);
    if (answer instanceof Answer.Accepted accepted) {
      count(accepted, count, courier);
    } else if (items.size() > 1) {
      sendHalves(signal, items, courier);
    } else if (answer instanceof Answer.Refused refused) {

      courier.parked(count);
      courier.warn(
          "got HTTP " + refused.status() + " for one item, which is now in " + parked.file());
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

  /** After a failure that is not the item's own, the rest stay parked untried. */
  synchronized long resend(Function<Signal, Courier> couriers) throws IOException {
    long before = parked.count();
    var failure = new AtomicReference<Courier.Trouble>();
    parked.takeAll(
        entry -> {
          Courier courier = couriers.apply(entry.signal());
          courier.stop();
          if (failure.get() == null && signals().contains(entry.signal())) {
            try {
              send(entry.signal(), List.of(entry.item()), courier);
              courier.resent(entry.signal().count(List.of(entry.item())));
              return;
            } catch (Courier.Stopped e) {
              failure.set(courier.trouble());
            }
          }
          parked.add(entry, Long.MAX_VALUE);
        });
    Courier.Trouble trouble = failure.get();
    if (trouble != null) {
      throw new IOException(
          parked.count()
              + " stay parked: "
              + trouble.message().replace("failed and will retry: ", ""));
    }
    return Math.max(0, before - parked.count());
  }
}
