package dev.turngate.normalize;

import dev.turngate.otlp.Attribute;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.privacy.Scrubber;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The changes to one span's attributes. A span that only gains attributes is copied as bytes. */
final class SpanEdit {
  private static final String SENT = "turngate.sent.";
  private static final int FIELD = Span.ATTRIBUTES_FIELD_NUMBER;

  final SpanView span;
  private final Scrubber scrubber;
  private final ProtoWriter added;
  private final List<Key> addedKeys = new ArrayList<>();

  /** For each attribute that leaves its place, whether it is kept under {@code turngate.sent}. */
  private final Map<Slice, Boolean> taken = new HashMap<>();

  /** This has a bit for the length of each taken name, so that most others need no lookup. */
  private long takenLengths;

  private boolean isRetimed;

  /** {@code room} is for the additions, until the span has been written. */
  SpanEdit(SpanView span, Scrubber scrubber, ProtoWriter room) {
    added = room.clear();
    this.span = span;
    this.scrubber = scrubber;
  }

  Attributes sent() {
    return span.attributes();
  }

  /** Whether the span will leave with the attribute. */
  boolean has(Key key) {
    return addedKeys.contains(key)
        || (sent().has(key) && (taken.isEmpty() || !taken.containsKey(key.bytes())));
  }

  void moveAside(String key) {
    take(Slice.of(key), true);
  }

  private void take(Slice name, boolean isKept) {
    taken.put(name, isKept);
    takenLengths |= 1L << name.length();
  }

  void moveAside(Key key) {
    if (sent().has(key)) {
      take(key.bytes(), true);
    }
  }

  /** Adds the attribute unless the span has it. */
  void add(Key key, @Nullable String text) {
    if (text != null && !has(key)) {
      add(key, out -> Attributes.write(out, FIELD, key, text));
    }
  }

  /** A negative count adds nothing. */
  void add(Key key, long count) {
    if (count >= 0 && !has(key)) {
      add(key, out -> Attributes.write(out, FIELD, key, count));
    }
  }

  void add(Key key, double amount) {
    if (!has(key)) {
      add(key, out -> Attributes.write(out, FIELD, key, amount));
    }
  }

  /** Gives the attribute this value, and moves a different one aside. */
  void set(Key key, String text) {
    if (!text.equals(sent().text(key))) {
      moveAside(key);
      add(key, text);
    }
  }

  /** This does the same, but only to a span that has the attribute. */
  void correct(Key key, String text) {
    if (sent().has(key)) {
      set(key, text);
    }
  }

  /**
   * Adds content in place of the attributes that said the same in another form. Those stay if the
   * route's privacy changes the addition, since they may then say more.
   */
  void replace(Collection<String> sources, Key key, String text) {
    if (addedKeys.contains(key)) {
      return;
    }
    int before = added.size();
    boolean isWhole = add(key, out -> Attributes.write(out, FIELD, key, Text.clean(text)));
    if (isWhole) {
      sources.forEach(source -> take(Slice.of(source), false));
    } else if (added.size() > before) {
      moveAside(key);
    }
    if (isWhole && !sources.contains(key.toString())) {
      moveAside(key);
    }
  }

  /** Returns whether the attribute was added as it is. */
  private boolean add(Key key, Consumer<ProtoWriter> attribute) {
    addedKeys.add(key);
    if (scrubber.changesNothing()) {
      attribute.accept(added);
      return true;
    }
    var alone = new ProtoWriter(0);
    attribute.accept(alone);
    Attribute plain = Attribute.allOf(alone.slice()).get(0);
    Attribute scrubbed = scrubber.scrubAddition(plain);
    if (scrubbed != null) {
      scrubbed.write(added, FIELD);
    }
    return plain.equals(scrubbed);
  }

  /** Gives the span the times of its whole step. */
  void retime(long startNanos, long endNanos) {
    isRetimed = true;
    added
        .fixed64(Span.START_TIME_UNIX_NANO_FIELD_NUMBER, startNanos)
        .fixed64(Span.END_TIME_UNIX_NANO_FIELD_NUMBER, endNanos);
  }

  void writeTo(RequestWriter request) {
    request.write(
        span.item().envelope(),
        span.item().bytes().length() + added.size(),
        out -> writeSent(out).raw(added.slice()));
  }

  private ProtoWriter writeSent(ProtoWriter out) {
    Slice bytes = span.item().bytes();
    if (taken.isEmpty() && !isRetimed) {
      return out.raw(bytes);
    }
    int copied = bytes.offset();
    for (var in = new ProtoReader(bytes); in.next(); ) {
      Boolean isKept = fateOf(in);
      if (isKept != null) {
        Slice field = in.encoded();
        out.raw(new Slice(bytes.array(), copied, field.offset() - copied));
        copied = field.offset() + field.length();
        if (isKept) {
          Attribute attribute = Attribute.of(in.bytes());
          new Attribute(SENT + attribute.key(), attribute.value()).write(out, FIELD);
        }
      }
    }
    return out.raw(new Slice(bytes.array(), copied, bytes.offset() + bytes.length() - copied));
  }

  /** Returns null for a field that stays in its place, and otherwise whether it is kept aside. */
  private @Nullable Boolean fateOf(ProtoReader in) {
    if (in.field() != FIELD) {
      boolean isTime =
          in.field() == Span.START_TIME_UNIX_NANO_FIELD_NUMBER
              || in.field() == Span.END_TIME_UNIX_NANO_FIELD_NUMBER;
      return (isRetimed && isTime) ? Boolean.FALSE : null;
    }
    Slice name = in.attributeName();
    return (takenLengths & 1L << name.length()) == 0 ? null : taken.get(name);
  }
}
