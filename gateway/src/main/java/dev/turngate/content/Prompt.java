package dev.turngate.content;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Place;
import dev.turngate.otlp.Attribute;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The messages and instructions that one model call was given, wherever its span has them. It can
 * write the span without those that an earlier call had too.
 */
public final class Prompt {
  public static final Key OMITTED_MESSAGES = Key.of("turngate.history.omitted_messages");
  public static final Key OMITTED_INSTRUCTIONS = Key.of("turngate.history.omitted_instructions");

  private static final int ATTRIBUTES = Span.ATTRIBUTES_FIELD_NUMBER;
  private static final int EVENTS = Span.EVENTS_FIELD_NUMBER;

  private static final Map<String, Place.Slot> SLOTS =
      Dialects.CONTENT.stream()
          .filter(place -> !place.isEvent() && place.slot() != Place.Slot.OUTPUT)
          .collect(Collectors.toMap(Place::name, Place::slot, (first, next) -> first));

  private static final Set<String> MESSAGE_EVENTS =
      Dialects.CONTENT.stream()
          .filter(place -> place.isEvent() && place.slot() == Place.Slot.INPUT)
          .map(Place::name)
          .collect(Collectors.toSet());

  /** A key of a flattened message is a place, an index and a path. */
  private static final Pattern FLATTENED = Pattern.compile("(.+?\\.)(\\d{1,9})(\\..+)");

  /** A message or the instructions, in one place. */
  public record Digest(String place, long hash, boolean isInstructions) {}

  /** Takes a span's digests in order, and says which of them to leave out. */
  private final Predicate<Digest> omits;

  private final Multiset<String> omittedMessages = HashMultiset.create();
  private boolean omittedInstructions;

  /** The digests of the span that was read. */
  private final Multiset<Digest> digests = HashMultiset.create();

  /** For the place and index of each flattened message, its new index, or -1 to leave it out. */
  private final Map<String, Integer> indexes = new HashMap<>();

  private final Item span;
  private final Slice shortened;

  /** Of messages that occur several times, as many are left out as the earlier call had. */
  public Prompt(Item span, Multiset<Digest> earlier) {
    this.span = span;
    omits =
        digest -> {
          boolean repeats = digests.add(digest, 1) < earlier.count(digest);
          omittedInstructions |= repeats && digest.isInstructions();
          omittedMessages.add(digest.place(), repeats && !digest.isInstructions() ? 1 : 0);
          return repeats;
        };
    numberFlattened();
    shortened = shorten(span.bytes(), ATTRIBUTES);
  }

  public Multiset<Digest> digests() {
    return digests;
  }

  public boolean hasRepeats() {
    return !omittedMessages.isEmpty() || omittedInstructions;
  }

  public Item withoutRepeats() {
    return new Item(span.envelope(), shortened);
  }

  /** Writes the attributes that say what was left out. */
  public void writeOmissions(ProtoWriter out) {
    Attributes.write(
        out,
        ATTRIBUTES,
        OMITTED_MESSAGES,
        omittedMessages.entrySet().stream().mapToInt(Multiset.Entry::getCount).max().orElse(0));
    if (omittedInstructions) {
      Attributes.write(out, ATTRIBUTES, OMITTED_INSTRUCTIONS, true);
    }
  }

  /** A flattened message's attributes may lie anywhere, so all are read before any is written. */
  private void numberFlattened() {
    Map<String, SortedMap<Integer, Long>> hashes = new HashMap<>();
    for (var in = new ProtoReader(span.bytes()); in.next(); ) {
      Attribute attribute = in.field() == ATTRIBUTES ? Attribute.of(in.bytes()) : null;
      MatchResult key = attribute == null ? null : flattened(attribute.key());
      if (attribute != null && key != null) {
        hashes
            .computeIfAbsent(key.group(1), first -> new TreeMap<>())
            .merge(
                Integer.valueOf(key.group(2)),
                hash(attribute.value()) * (2L * key.group(3).hashCode() + 1),
                Long::sum);
      }
    }
    hashes.forEach(
        (place, messages) -> {
          int next = 0;
          for (var message : messages.entrySet()) {
            indexes.put(
                place + message.getKey(),
                omits.test(new Digest(place, message.getValue(), false)) ? -1 : next++);
          }
        });
  }

  private static @Nullable MatchResult flattened(String key) {
    Matcher parts = FLATTENED.matcher(key);
    return parts.matches() && SLOTS.get(parts.group(1)) == Place.Slot.INPUT ? parts : null;
  }

  /** Copies a span or an event, whose attributes are in the given field. */
  private Slice shorten(Slice message, int attributes) {
    var out = new ProtoWriter(0);
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() == attributes) {
        shortenAttribute(in, out);
      } else if (in.field() == EVENTS && attributes == ATTRIBUTES) {
        shortenEvent(in, out);
      } else {
        out.raw(in.encoded());
      }
    }
    return out.slice();
  }

  private void shortenEvent(ProtoReader event, ProtoWriter out) {
    String name =
        new Fields(event.bytes(), Span.Event.NAME_FIELD_NUMBER).text(Span.Event.NAME_FIELD_NUMBER);
    if (!MESSAGE_EVENTS.contains(name)) {
      out.bytes(
          EVENTS,
          name.equals(Events.DETAILS)
              ? shorten(event.bytes(), Span.Event.ATTRIBUTES_FIELD_NUMBER)
              : event.bytes());
      return;
    }
    long hash = name.hashCode();
    for (var in = new ProtoReader(event.bytes()); in.next(); ) {
      hash += in.field() == Span.Event.ATTRIBUTES_FIELD_NUMBER ? hash(in.bytes()) : 0;
    }
    if (!omits.test(new Digest("events", hash, false))) {
      out.raw(event.encoded());
    }
  }

  private void shortenAttribute(ProtoReader field, ProtoWriter out) {
    Attribute attribute = Attribute.of(field.bytes());
    String key = attribute.key();
    MatchResult flattened = flattened(key);
    Place.Slot slot = SLOTS.get(key);
    if (flattened != null) {
      int index =
          indexes.getOrDefault(
              flattened.group(1) + flattened.group(2), Integer.valueOf(flattened.group(2)));
      if (index >= 0) {
        new Attribute(flattened.group(1) + index + flattened.group(3), attribute.value())
            .write(out, field.field());
      }
    } else if (slot == Place.Slot.INPUT || slot == Place.Slot.COPY) {
      new Attribute(key, shortenValue(key, attribute.value())).write(out, field.field());
    } else if (slot == null || !omits.test(new Digest(key, hash(attribute.value()), true))) {
      out.raw(field.encoded());
    }
  }

  /** Takes repeats out of an encoded value that is JSON text or a list. */
  private Slice shortenValue(String place, Slice value) {
    var in = new ProtoReader(value);
    if (!in.next()) {
      return value;
    }
    Slice inner = in.bytes();
    if (in.field() == AnyValue.STRING_VALUE_FIELD_NUMBER) {
      var repeats = new ArrayList<JsonMessages.Piece>();
      for (JsonMessages.Piece piece : JsonMessages.in(inner)) {
        long hash =
            hash(
                new Slice(inner.array(), inner.offset() + piece.from(), piece.to() - piece.from()));
        if (omits.test(new Digest(place, hash, piece.isInstructions()))) {
          repeats.add(piece);
        }
      }
      return repeats.isEmpty()
          ? value
          : new ProtoWriter(0).bytes(in.field(), JsonMessages.without(inner, repeats)).slice();
    }
    if (in.field() != AnyValue.ARRAY_VALUE_FIELD_NUMBER) {
      return value;
    }
    var kept = new ProtoWriter(0);
    for (var element = new ProtoReader(inner); element.next(); ) {
      if (!omits.test(new Digest(place, hash(element.bytes()), false))) {
        kept.raw(element.encoded());
      }
    }
    return new ProtoWriter(0).bytes(in.field(), kept.slice()).slice();
  }

  private static long hash(Slice bytes) {
    return Hashing.farmHashFingerprint64()
        .hashBytes(bytes.array(), bytes.offset(), bytes.length())
        .asLong();
  }
}
