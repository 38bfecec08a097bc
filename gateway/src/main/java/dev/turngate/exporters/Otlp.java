package dev.turngate.exporters;

import dev.turngate.export.ExportRefusedException;
import dev.turngate.export.Exporter;
import dev.turngate.http.Budget;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.ExportRecord;
import io.opentelemetry.proto.collector.trace.v1.ExportTracePartialSuccess;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What OTLP's two transports have in common. */
final class Otlp {
  /** This size, before compression, is within the limit of every provider we know. */
  static final int MAX_REQUEST_BYTES = 3_000_000;

  /** A destination that calls a smaller request too large has something else wrong. */
  private static final int MIN_PLAUSIBLE_LIMIT_BYTES = 16 << 10;

  /** The OTLP exporters share this pool of arrays, for requests that they are about to compress. */
  static final Budget ARRAYS = new Budget(Long.MAX_VALUE);

  private Otlp() {}

  /**
   * Joins the records into one request, and refuses one that is too large and can be split.
   *
   * @param room gives an array of at least a length, in which the request may be
   */
  static Slice request(
      Signal signal, List<ExportRecord> batch, Encoding encoding, IntFunction<byte[]> room)
      throws ExportRefusedException {
    var items = new ArrayList<Item>();
    batch.forEach(record -> Requests.forEach(record.body().plain(), items::add));
    var out = new ProtoWriter(room.apply(Math.toIntExact(Requests.maxBytes(items))));
    Requests.write(items, out);
    Slice encoded = encoding.encode(out.slice(), signal.request());
    if (encoded.length() > MAX_REQUEST_BYTES && items.size() > 1) {
      throw new ExportRefusedException(
          ExportRefusedException.Kind.TOO_LARGE, "a request would be over 3 MB");
    }
    return encoded;
  }

  /** Returns what it means that a destination calls a request of this size too large. */
  static ExportRefusedException.Kind tooLarge(long plainBytes) {
    return plainBytes < MIN_PLAUSIBLE_LIMIT_BYTES
        ? ExportRefusedException.Kind.INVALID
        : ExportRefusedException.Kind.TOO_LARGE;
  }

  /** Reads a successful reply. {@code encoding} is null if it is neither of OTLP's. */
  static Exporter.Receipt receipt(
      Signal signal, Slice reply, @Nullable Encoding encoding, ProviderMessages messages) {
    try {
      Slice message = encoding == null ? Slice.EMPTY : encoding.decode(reply, signal.reply());
      int field = ExportTraceServiceResponse.PARTIAL_SUCCESS_FIELD_NUMBER;
      int text = ExportTracePartialSuccess.ERROR_MESSAGE_FIELD_NUMBER;
      var partial = new Fields(new Fields(message, field).bytes(field), text);
      return new Exporter.Receipt(
          0,
          Math.max(0, partial.number(ExportTracePartialSuccess.REJECTED_SPANS_FIELD_NUMBER)),
          messages.clean(partial.text(text)));
    } catch (MalformedException e) {
      return Exporter.Receipt.ALL_KEPT; // Providers answer success with all sorts of bodies.
    }
  }
}
