package dev.turngate.export;

import dev.turngate.export.OtlpHttpClient.Answer;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.MessageType;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Sends turns to a provider or a Collector over OTLP/HTTP. */
public final class OtlpHttpExporter implements Exporter {
  /** Where and how to send. */
  public record Settings(
      URI url,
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

  /** Spans that the destination will not take are appended to {@code parked}. */
  public OtlpHttpExporter(Settings settings, Path parked, Clock clock) {
    this.settings = settings;
    this.parked = parked;
    this.client = new OtlpHttpClient(settings, clock);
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
  public void deliver(List<Revision> batch, Courier courier) throws Courier.Stopped {
    // Encoded requests, one after another, are one request.
    var request = new ProtoWriter(batch.stream().mapToInt(each -> each.body().plainBytes()).sum());
    batch.forEach(revision -> request.raw(revision.body().plain()));
    send(request.slice(), batch.stream().mapToInt(Revision::spans).sum(), courier);
  }

  private void send(Slice request, int spans, Courier courier) throws Courier.Stopped {
    Slice encoded = settings.encoding().encode(request, MessageType.TRACES);
    if (encoded.length() > MAX_REQUEST_BYTES && spans > 1) {
      sendHalves(request, courier);
      return;
    }
    Slice body = settings.compression().apply(encoded);
    Answer answer = courier.persist(() -> client.post(body));
    if (answer instanceof Answer.Accepted accepted) {
      long rejected = Math.max(0, Math.min(accepted.rejected(), spans));
      courier.exported(spans - rejected);
      courier.rejected(rejected);
      if (rejected > 0) {
        courier.warn("was told that " + rejected + " spans were dropped: " + accepted.message());
      }
    } else if (spans > 1) {
      sendHalves(request, courier);
    } else if (answer instanceof Answer.Refused refused) {
      courier.persist(() -> park(request));
      courier.parked(1);
      courier.warn("got HTTP " + refused.status() + " for a span, which is now in " + parked);
    }
  }

  /** Finds a size that passes, or the one span that is at fault. */
  private void sendHalves(Slice request, Courier courier) throws Courier.Stopped {
    List<Item> spans = Requests.items(request);
    int middle = spans.size() / 2;
    send(Requests.encode(spans.subList(0, middle)), middle, courier);
    send(Requests.encode(spans.subList(middle, spans.size())), spans.size() - middle, courier);
  }

  private synchronized Path park(Slice request) throws IOException {
    LineFile.append(parked, List.of(ProtoToJson.convert(request, MessageType.TRACES)));
    return parked;
  }
}
