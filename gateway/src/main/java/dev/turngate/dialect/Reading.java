package dev.turngate.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.otlp.TraceId;
import dev.turngate.otlp.Value;
import dev.turngate.price.Price;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One span as the dialects read it, one after another. The first to state a fact decides it, so a
 * dialect says only what it knows better than those after it. Null and empty state nothing.
 */
public final class Reading {
  /** A name is copied to every span below its own, so it must stay small. */
  private static final int MAX_CHARS = 512;

  /** No call costs this much. */
  private static final double MAX_DOLLARS = 10_000;

  private static final Key SENT = Key.of("turngate.sent.");

  private final SpanView span;
  private final int dialectSessionRank;
  private final boolean dialectMetadata;
  private final Facts.Words words = new Facts.Words();
  private long absent;
  private @Nullable SpanType type;
  private Usage usage = Usage.NONE;
  private @Nullable Coverage coverage;
  private boolean failed;
  private int sessionRank = Integer.MAX_VALUE;
  private final Metadata metadata = new Metadata();

  boolean sharesParent;
  private boolean hasStandardUser;
  private long reportedCost = -1;
  private @Nullable Key parsedKey;
  private JsonNode parsed = MissingNode.getInstance();

  /** The flags say what becomes of the sessions and metadata that dialects find; -1 drops them. */
  Reading(SpanView span, int dialectSessionRank, boolean dialectMetadata) {
    this.span = span;
    this.dialectSessionRank = dialectSessionRank;
    this.dialectMetadata = dialectMetadata;
  }

  String name() {
    return span.name();
  }

  Slice utf8(Key key) {
    Value value = span.attributes().get(key);
    return value == null ? Slice.EMPTY : value.utf8();
  }

  /** The JSON object in an attribute. Several dialects ask for the same one in a row. */
  @SuppressWarnings("ReferenceEquality")
  JsonNode json(Key key) {
    if (key != parsedKey) {
      parsed = Json.object(utf8(key));
      parsedKey = key;
    }
    return parsed;
  }

  SpanView span() {
    return span;
  }

  Attributes attributes() {
    return span.attributes();
  }

  @Nullable String text(Key key) {
    return span.attributes().text(key);
  }

  void type(@Nullable SpanType stated) {
    if (type == null) {
      type = stated;
    }
  }

  boolean is(SpanType wanted) {
    return type == wanted;
  }

  /**
   * Whether another gateway has corrected the span, so that its standard attributes mean what they
   * should.
   */
  boolean isNormalized() {
    return attributes().hasPlace(SENT);
  }

  /** Whether a dialect has taken the span for an agent, a generation or a tool. */
  boolean isStep() {
    return type != null && type != SpanType.OTHER;
  }

  @Nullable String get(Fact fact) {
    return words.get(fact);
  }

  void set(Fact fact, @Nullable String value) {
    if (value != null && !value.isEmpty() && isOpen(fact)) {
      words.set(fact, Text.clean(shortened(value, fact)));
    }
  }

  /** Takes the fact from the first of these attributes that has a value. */
  void read(Fact fact, Key... keys) {
    for (int i = 0; i < keys.length && isOpen(fact); i++) {
      set(fact, text(keys[i]));
    }
  }

  /** Decides that the span does not have the fact, whatever placeholder it carries. */
  @SuppressWarnings("EnumOrdinal")
  void lacks(Fact fact) {
    absent |= 1L << fact.ordinal();
  }

  @SuppressWarnings("EnumOrdinal")
  private boolean isOpen(Fact fact) {
    return words.get(fact) == null && (absent & 1L << fact.ordinal()) == 0;
  }

  /** Ids that differ only after the cut must stay different. */
  private static String shortened(String value, Fact fact) {
    if (value.length() <= MAX_CHARS) {
      return value;
    }
    String mark = fact == Fact.ERROR ? "…" : "…" + UUID.nameUUIDFromBytes(value.getBytes(UTF_8));
    return Text.head(value, MAX_CHARS - mark.length()) + mark;
  }

  /** Takes the agent's or tool's name from the span's name, unless an attribute gives it. */
  void nameAfterSpan() {
    if (is(SpanType.AGENT)) {
      read(Fact.AGENT_NAME, GenAi.AGENT_NAME);
      set(Fact.AGENT_NAME, name());
    } else if (is(SpanType.TOOL)) {
      read(Fact.TOOL_NAME, GenAi.TOOL_NAME);
      set(Fact.TOOL_NAME, name());
    }
  }

  void session(Key... keys) {
    for (Key key : keys) {
      session(text(key));
    }
  }

  void session(@Nullable String id) {
    session(id, dialectSessionRank);
  }

  /** The lowest rank decides. */
  void session(@Nullable String id, int rank) {
    if (id != null
        && !id.isEmpty()
        && rank >= 0
        && rank < sessionRank
        && !isStandIn(id, Enriched.SESSION_PREFIX)) {
      sessionRank = rank;
      words.set(Fact.SESSION_ID, null);
      set(Fact.SESSION_ID, id);
    }
  }

  /** Whether another gateway made the id from the trace's, because no span gave one. */
  boolean isStandIn(String id, String prefix) {
    return id.length() == prefix.length() + 2 * TraceId.BYTES
        && id.equals(prefix + span.traceId().hex());
  }

  void metadata(JsonNode object) {
    object.properties().forEach(entry -> metadata(entry.getKey(), Json.text(entry.getValue())));
  }

  /** A pair that an SDK calls the trace's metadata. */
  void metadata(String key, @Nullable String value) {
    if (value == null) {
      return;
    }
    if (key.equals(Metadata.USER)) {
      user(value);
      return;
    }
    if (Metadata.USER_KEYS.contains(key)) {
      set(Fact.USER_ID, value);
    }
    if (dialectMetadata && !Metadata.isInternal(key)) {
      keep(key, value);
    }
  }

  /**
   * Names the user by an attribute that is meant for it, which comes before a key in the metadata.
   */
  void user(@Nullable String id) {
    if (id != null && !id.isEmpty() && !hasStandardUser) {
      hasStandardUser = true;
      words.set(Fact.USER_ID, null);
      set(Fact.USER_ID, id);
    }
  }

  /** A pair that the user asked for. */
  void keep(String key, @Nullable String value) {
    metadata.put(key, value);
  }

  Usage usage() {
    return usage;
  }

  void usage(Usage stated) {
    if (!usage.isKnown()) {
      usage = stated;
    } else if (usage.total() == stated.total()) {
      usage = usage.withDetailsOf(stated);
    }
  }

  /** Says that the answer came from a local cache, so no tokens were used for it. */
  void answeredFromCache() {
    usage = Usage.FREE;
    words.set(Fact.RESPONSE_ID, null);
    lacks(Fact.RESPONSE_ID);
  }

  /** SDKs report no cost for a model that they do not know, so zero states nothing. */
  void cost(double dollars) {
    if (reportedCost < 0 && !usage.equals(Usage.FREE) && dollars > 0 && dollars < MAX_DOLLARS) {
      reportedCost = Math.round(dollars * 1e9);
    }
  }

  void coverage(Coverage stated) {
    if (coverage == null) {
      coverage = stated;
    }
  }

  void fail(@Nullable String cause) {
    failed = true;
    set(Fact.ERROR, cause);
  }

  boolean hasFailed() {
    return failed;
  }

  /** Takes back a failure, because what was thrown is no error. */
  void excuse() {
    failed = false;
    words.set(Fact.ERROR, null);
  }

  Facts facts(long revision, int arguments, @Nullable Price price) {
    var envelope = span.item().envelope();
    set(Fact.SERVICE, envelope.service());
    // Times are unsigned on the wire, may be missing, and may run backwards.
    long end = Math.max(0, toNanos(span.endNanos()));
    long start = span.startNanos() > 0 ? toNanos(span.startNanos()) : end;
    return new Facts(
        span.spanId(),
        span.parentId(),
        sharesParent
            ? ParentLink.SHARED
            : span.hasRemoteParent() ? ParentLink.REMOTE : ParentLink.LOCAL,
        start,
        Math.max(start, end),
        envelope.service().hashCode() * 31 + envelope.scopeName().hashCode(),
        span.item().bytes().length(),
        span.item().digest(),
        revision,
        arguments,
        price,
        reportedCost,
        Objects.requireNonNullElse(type, SpanType.OTHER),
        failed,
        usage,
        Objects.requireNonNullElse(coverage, is(SpanType.AGENT) ? Coverage.OWN : Coverage.CALL),
        words.get(Fact.SESSION_ID) == null ? 0 : sessionRank,
        metadata.pairs(),
        words);
  }

  /**
   * Hand-written senders put milliseconds or microseconds where nanoseconds belong. A time is taken
   * as one of those if that makes it plausible.
   */
  private static long toNanos(long time) {
    for (long nanosPerUnit = 1000; nanosPerUnit <= 1_000_000; nanosPerUnit *= 1000) {
      if (time < Long.MAX_VALUE / nanosPerUnit && Facts.isPlausibleTime(time * nanosPerUnit)) {
        return time * nanosPerUnit;
      }
    }
    return time;
  }
}
