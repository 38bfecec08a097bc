package dev.turngate.turn;

import dev.turngate.dialect.Coverage;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.ParentLink;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.price.Price;
import dev.turngate.proto.JournalProto;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Converts facts to and from the {@code FactsList} of journal.proto. Every span passes here, and
 * the generated code is slower, as {@code RecordsBenchmark} shows.
 */
@SuppressWarnings("EnumOrdinal")
public final class FactsCodec {
  private static final int SPAN_ID = JournalProto.Facts.SPAN_ID_FIELD_NUMBER;
  private static final int PARENT_ID = JournalProto.Facts.PARENT_ID_FIELD_NUMBER;
  private static final int PARENT_LINK = JournalProto.Facts.PARENT_LINK_FIELD_NUMBER;
  private static final int START = JournalProto.Facts.START_NANOS_FIELD_NUMBER;
  private static final int DURATION = JournalProto.Facts.DURATION_NANOS_FIELD_NUMBER;
  private static final int ORIGIN = JournalProto.Facts.ORIGIN_FIELD_NUMBER;
  private static final int BYTES = JournalProto.Facts.BYTES_FIELD_NUMBER;
  private static final int DIGEST = JournalProto.Facts.DIGEST_FIELD_NUMBER;
  private static final int TYPE = JournalProto.Facts.TYPE_FIELD_NUMBER;
  private static final int FAILED = JournalProto.Facts.FAILED_FIELD_NUMBER;
  private static final int COVERAGE = JournalProto.Facts.COVERAGE_FIELD_NUMBER;
  private static final int SESSION_RANK = JournalProto.Facts.SESSION_RANK_FIELD_NUMBER;
  private static final int REVISION = JournalProto.Facts.REVISION_FIELD_NUMBER;
  private static final int ARGUMENTS = JournalProto.Facts.ARGUMENTS_FIELD_NUMBER;
  private static final int USAGE = JournalProto.Facts.USAGE_FIELD_NUMBER;
  private static final int METADATA = JournalProto.Facts.METADATA_FIELD_NUMBER;
  private static final int REPORTED_COST = JournalProto.Facts.REPORTED_COST_FIELD_NUMBER;
  private static final int LISTED_PRICE = JournalProto.Facts.LISTED_PRICE_FIELD_NUMBER;
  private static final int PRICE = JournalProto.Facts.PRICE_FIELD_NUMBER;

  /** The number of the first {@link Fact}; the others follow. */
  private static final int WORDS = JournalProto.Facts.SERVICE_FIELD_NUMBER;

  private static final Fact[] FACTS = Fact.values();
  private static final SpanType[] TYPES = SpanType.values();
  private static final ParentLink[] LINKS = ParentLink.values();
  private static final Coverage[] COVERAGES = Coverage.values();

  private FactsCodec() {}

  /**
   * Facts are mostly ids and times, so they are not compressed here. The store, which keeps them
   * for long, does that.
   */
  public static Compressed encode(List<Facts> spans) {
    return Compressed.wrapping(write(spans).slice());
  }

  static ProtoWriter write(List<Facts> spans) {
    var out = new ProtoWriter(spans.size() * 120);
    for (Facts facts : spans) {
      long begun = out.begin(1);
      out.fixed64(SPAN_ID, facts.spanId())
          .fixed64(PARENT_ID, facts.parentId())
          .unlessZero(PARENT_LINK, facts.parentLink().ordinal())
          .fixed64(START, facts.startNanos())
          .varint(DURATION, facts.endNanos() - facts.startNanos())
          .unlessZero(ORIGIN, Integer.toUnsignedLong(facts.origin()))
          .unlessZero(BYTES, facts.bytes())
          .unlessZero(DIGEST, Integer.toUnsignedLong(facts.digest()))
          .unlessZero(TYPE, facts.type().ordinal())
          .flag(FAILED, facts.failed())
          .unlessZero(COVERAGE, facts.coverage().ordinal())
          .unlessZero(SESSION_RANK, facts.sessionRank())
          .unlessZero(REVISION, facts.revision())
          .unlessZero(ARGUMENTS, Integer.toUnsignedLong(facts.arguments()));
      Price price = facts.price();
      if (price != null) {
        out.bytes(
                PRICE,
                Slice.of(
                    ByteBuffer.allocate(4 * Double.BYTES)
                        .putDouble(price.input())
                        .putDouble(price.cachedInput())
                        .putDouble(price.cacheWrite())
                        .putDouble(price.output())
                        .array()))
            .flag(LISTED_PRICE, price.isListed());
      }
      if (facts.reportedCost() >= 0) {
        out.varint(REPORTED_COST, facts.reportedCost());
      }
      if (!facts.metadata().isEmpty()) {
        out.bytes(METADATA, writeMetadata(facts.metadata()));
      }
      writeUsage(out, USAGE, facts.usage());
      for (Fact fact : FACTS) {
        out.text(WORDS + fact.ordinal(), facts.get(fact));
      }
      out.end(begun);
    }
    return out;
  }

  public static List<Facts> decode(Compressed encoded) {
    var spans = new ArrayList<Facts>();
    Map<Slice, String> texts = new HashMap<>(); // Most spans of a turn repeat the same names.
    for (var in = new ProtoReader(encoded.plain()); in.next(); ) {
      spans.add(decode(in.bytes(), bytes -> texts.computeIfAbsent(bytes, Slice::text)));
    }
    return spans;
  }

  static Facts decode(Slice encoded, Function<Slice, String> text) {
    long[] numbers = new long[USAGE];
    Usage usage = Usage.NONE;
    Map<String, String> metadata = Map.of();
    ByteBuffer rates = null;
    boolean isListed = false;
    long reportedCost = -1;
    var words = new Facts.Words();
    for (var in = new ProtoReader(encoded); in.next(); ) {
      if (in.field() < USAGE) {
        numbers[in.field()] = in.number();
      } else if (in.field() == USAGE) {
        usage = readUsage(in.bytes());
      } else if (in.field() == PRICE) {
        rates = in.bytes().buffer();
      } else if (in.field() == LISTED_PRICE) {
        isListed = in.number() != 0;
      } else if (in.field() == REPORTED_COST) {
        reportedCost = in.number();
      } else if (in.field() == METADATA) {
        metadata = readMetadata(in.bytes());
      } else if (in.field() >= WORDS && in.field() < WORDS + FACTS.length) {
        words.set(FACTS[in.field() - WORDS], text.apply(in.bytes()));
      }
    }
    return new Facts(
        numbers[SPAN_ID],
        numbers[PARENT_ID],
        orFirst(LINKS, numbers[PARENT_LINK]),
        numbers[START],
        numbers[START] + numbers[DURATION],
        (int) numbers[ORIGIN],
        (int) numbers[BYTES],
        (int) numbers[DIGEST],
        numbers[REVISION],
        (int) numbers[ARGUMENTS],
        rates == null
            ? null
            : new Price(
                rates.getDouble(),
                rates.getDouble(),
                rates.getDouble(),
                rates.getDouble(),
                isListed),
        reportedCost,
        orFirst(TYPES, numbers[TYPE]),
        numbers[FAILED] != 0,
        usage,
        orFirst(COVERAGES, numbers[COVERAGE]),
        (int) numbers[SESSION_RANK],
        metadata,
        words);
  }

  /** A newer node may have written a value that this one lacks. */
  private static <E> E orFirst(E[] constants, long number) {
    return constants[number < constants.length ? (int) number : 0];
  }

  /** Writes fields 1 to 5, and leaves out each that is unknown. */
  private static void writeUsage(ProtoWriter out, int field, Usage usage) {
    if (!usage.isKnown()) {
      return;
    }
    long[] counts = {
      usage.input(), usage.output(), usage.cacheRead(), usage.cacheWrite(), usage.reasoning()
    };
    long begun = out.begin(field);
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] >= 0) {
        out.varint(i + 1, counts[i]);
      }
    }
    out.end(begun);
  }

  /** Readers take a negative count as unknown, as they do an absent one. */
  public static JournalProto.Usage toProto(Usage usage) {
    return JournalProto.Usage.newBuilder()
        .setInput(usage.input())
        .setOutput(usage.output())
        .setCacheRead(usage.cacheRead())
        .setCacheWrite(usage.cacheWrite())
        .setReasoning(usage.reasoning())
        .build();
  }

  public static Usage fromProto(JournalProto.Usage usage) {
    return readUsage(Slice.of(usage.toByteArray()));
  }

  private static Usage readUsage(Slice encoded) {
    long[] counts = {Usage.UNKNOWN, Usage.UNKNOWN, Usage.UNKNOWN, Usage.UNKNOWN, Usage.UNKNOWN};
    for (var in = new ProtoReader(encoded); in.next(); ) {
      if (in.field() <= counts.length) {
        counts[in.field() - 1] = in.number();
      }
    }
    return new Usage(counts[0], counts[1], counts[2], counts[3], counts[4]);
  }

  /** Keys and values by turns. */
  static Slice writeMetadata(Map<String, String> metadata) {
    if (metadata.isEmpty()) {
      return Slice.EMPTY;
    }
    var out = new ProtoWriter(0);
    metadata.forEach((key, value) -> out.text(1, key).text(2, value));
    return out.slice();
  }

  static Map<String, String> readMetadata(Slice encoded) {
    if (encoded.length() == 0) {
      return Map.of();
    }
    Map<String, String> metadata = new TreeMap<>();
    for (var in = new ProtoReader(encoded); in.next(); ) {
      String key = in.text();
      in.next();
      metadata.put(key, in.text());
    }
    return metadata;
  }
}
