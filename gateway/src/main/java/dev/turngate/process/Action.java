package dev.turngate.process;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.turngate.otlp.Attribute;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import io.opentelemetry.proto.common.v1.AnyValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One change to a list of attributes, with the meaning that it has in the Collector.
 *
 * @param key null if only {@code pattern} chooses the attributes
 * @param value an encoded {@code AnyValue}, or null if it is taken from the attribute {@code from}
 */
public record Action(
    Kind kind,
    @Nullable String key,
    com.google.re2j.@Nullable Pattern pattern,
    @Nullable Slice value,
    @Nullable String from) {
  /** What is done to an attribute. */
  public enum Kind {
    INSERT,
    UPDATE,
    UPSERT,
    DELETE,
    HASH
  }

  /**
   * Returns the message with the attributes in {@code field} changed, or the same one if no action
   * applies.
   */
  static Slice apply(List<Action> actions, Slice message, int field) {
    var attributes = new ArrayList<Attribute>();
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() == field) {
        attributes.add(Attribute.of(in.bytes()));
      }
    }
    boolean changed = false;
    for (Action action : actions) {
      changed |= action.apply(attributes);
    }
    if (!changed) {
      return message;
    }
    var out = new ProtoWriter(message.length() + 128);
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() != field) {
        out.raw(in.encoded());
      }
    }
    attributes.forEach(attribute -> attribute.write(out, field));
    return out.slice();
  }

  private boolean apply(List<Attribute> attributes) {
    boolean has = false;
    Slice given = value;
    for (Attribute each : attributes) {
      has |= chooses(each);
      given = each.key().equals(from) ? each.value() : given;
    }
    Slice put = given;
    if (kind == Kind.DELETE || kind == Kind.HASH) {
      if (kind == Kind.DELETE) {
        attributes.removeIf(this::chooses);
      } else if (has) {
        attributes.replaceAll(
            each -> chooses(each) ? new Attribute(each.key(), hash(each.value())) : each);
      }
      return has;
    }
    if (put == null || kind == (has ? Kind.INSERT : Kind.UPDATE)) {
      return false;
    }
    attributes.removeIf(this::chooses);
    return attributes.add(new Attribute(Objects.requireNonNull(key), put));
  }

  private boolean chooses(Attribute attribute) {
    return attribute.key().equals(key)
        || (pattern != null && pattern.matcher(attribute.key()).find());
  }

  /**
   * Returns SHA-256 in hex, of the same bytes as in the Collector: a number's eight, little-endian,
   * and a flag's one.
   */
  private static Slice hash(Slice value) {
    if (value.length() == 0 || value.equals(text(""))) {
      return value; // The digest of empty text would look like a value that many share.
    }
    Hasher hasher = Hashing.sha256().newHasher();
    for (var in = new ProtoReader(value); in.next(); ) {
      switch (in.field()) {
        case AnyValue.BOOL_VALUE_FIELD_NUMBER -> hasher.putBoolean(in.number() != 0);
        case AnyValue.INT_VALUE_FIELD_NUMBER, AnyValue.DOUBLE_VALUE_FIELD_NUMBER ->
            hasher.putLong(in.number());
        default -> hasher.putBytes(in.bytes().buffer());
      }
    }
    return text(hasher.hash().toString());
  }

  private static Slice text(String text) {
    return new ProtoWriter(text.length()).text(AnyValue.STRING_VALUE_FIELD_NUMBER, text).slice();
  }
}
