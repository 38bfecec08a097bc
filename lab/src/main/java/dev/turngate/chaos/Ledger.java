package dev.turngate.chaos;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Knows every span that was sent, outside the gateway, and checks what destinations got against
 * that.
 */
final class Ledger {
  private static final Key ADDED = Key.of("turngate.");
  private static final Key INPUT = Key.of("gen_ai.usage.input_tokens");
  private static final Key OUTPUT = Key.of("gen_ai.usage.output_tokens");

  record Id(TraceId trace, long span) {}

  private static final Key ANY = Key.of("");

  private record Entry(int number, int checksum, int checksumWithoutAttributes) {}

  private final Map<Id, Entry> sent = new ConcurrentHashMap<>();
  private final BitSet acknowledged = new BitSet();
  private long tokens;

  /**
   * These traces are routed only to some destinations. A trace is added before any of it is sent.
   */
  final Set<TraceId> confidential = ConcurrentHashMap.newKeySet();

  private final BitSet confidentialSpans = new BitSet();

  /**
   * Call this before the request goes out, since its spans may arrive somewhere before its answer
   * does.
   */
  synchronized void sending(Slice request) {
    Requests.forEach(
        request,
        item ->
            sent.put(
                id(item), new Entry(sent.size(), checksum(item), checksum(item.without(ANY)))));
  }

  synchronized void acknowledged(Slice request) {
    for (Item item : Requests.items(request)) {
      int number = Objects.requireNonNull(sent.get(id(item))).number();
      acknowledged.set(number);
      confidentialSpans.set(number, confidential.contains(id(item).trace()));
      Attributes attributes = new SpanView(item).attributes();
      tokens += Math.max(0, attributes.count(INPUT)) + Math.max(0, attributes.count(OUTPUT));
    }
  }

  synchronized int spans() {
    return acknowledged.cardinality();
  }

  synchronized long tokens() {
    return tokens;
  }

  static Id id(Item item) {
    var span = new SpanView(item);
    return new Id(span.traceId(), span.spanId());
  }

  /**
   * Returns a checksum of the span as it was sent, whatever order its fields have been put in
   * since.
   */
  private static int checksum(Item item) {
    try {
      return Slice.of(Span.parseFrom(item.without(ADDED).bytes().buffer()).toByteArray()).crc32c();
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** What one destination got. */
  final class Account {
    private final BitSet arrived = new BitSet();
    long duplicates;
    long altered;
    long invented;
    long leaked;

    /** Whether the confidential traces are routed here. */
    volatile boolean getsAll = true;

    /**
     * Whether the exporter rewrites attributes, so that only the rest of a span can be compared.
     */
    volatile boolean isNormalized;

    synchronized void got(Slice request) {
      for (Item item : Requests.items(request)) {
        Entry entry = sent.get(id(item));
        if (entry == null) {
          invented++;
        } else {
          leaked += !getsAll && confidential.contains(id(item).trace()) ? 1 : 0;
          boolean isSame =
              isNormalized
                  ? entry.checksumWithoutAttributes() == checksum(item.without(ANY))
                  : entry.checksum() == checksum(item);
          altered += isSame ? 0 : 1;
          duplicates += arrived.get(entry.number()) ? 1 : 0;
          arrived.set(entry.number());
        }
      }
    }

    synchronized int missing() {
      synchronized (Ledger.this) {
        var missing = (BitSet) acknowledged.clone();
        missing.andNot(arrived);
        if (!getsAll) {
          missing.andNot(confidentialSpans);
        }
        return missing.cardinality();
      }
    }
  }
}
