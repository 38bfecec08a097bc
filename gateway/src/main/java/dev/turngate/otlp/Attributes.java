package dev.turngate.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Finds attributes among encoded bytes. Of two with one name, the later counts. */
public final class Attributes {
  /** Any further ones travel on with their span but are not looked at. */
  private static final int MAX_INDEXED = 100_000;

  /**
   * For each attribute: its name's hash, then the offset and length of its name and of its value.
   */
  private static final int STRIDE = 5;

  private static final int NAME = 1;
  private static final int VALUE = 3;

  private final byte[] array;
  private int[] index;
  private int end;

  /** One bit for each name's hash. Most lookups are for absent names, and end here. */
  private final long[] filter = new long[16];

  /** One bit for each name's start, which does the same for prefixes. */
  private long starts;

  Attributes(Slice message) {
    array = message.array();
    // An attribute takes some 50 bytes, but for the few that hold prompts.
    index = new int[Math.min(4 + message.length() / 50, 32) * STRIDE];
  }

  /** The attributes that a message holds under the given field number. */
  public static Attributes of(Slice message, int field) {
    var attributes = new Attributes(message);
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() == field) {
        attributes.add(in);
      }
    }
    return attributes;
  }

  /** Indexes the key-value pair that the reader is on. */
  void add(ProtoReader in) {
    if (end == MAX_INDEXED * STRIDE) {
      return;
    }
    if (end == index.length) {
      index = Arrays.copyOf(index, end * 2);
    }
    int valueAt = in.usualValueOffset();
    if (valueAt < 0) {
      locate(in);
    } else {
      index[end + NAME] = in.valueOffset() + 2;
      index[end + NAME + 1] = array[in.valueOffset() + 1];
      index[end + VALUE] = valueAt;
      index[end + VALUE + 1] = in.valueOffset() + in.valueLength() - valueAt;
    }
    int hash = Key.hash(array, index[end + NAME], index[end + NAME + 1]);
    index[end] = hash;
    filter[word(hash)] |= bit(hash);
    starts |= index[end + NAME + 1] < Long.BYTES ? 1 : Key.startBit(array, index[end + NAME]);
    end += STRIDE;
  }

  private void locate(ProtoReader in) {
    int outer = in.enter();
    while (in.next()) {
      if (in.field() == KeyValue.KEY_FIELD_NUMBER || in.field() == KeyValue.VALUE_FIELD_NUMBER) {
        int at = end + (in.field() == KeyValue.KEY_FIELD_NUMBER ? NAME : VALUE);
        index[at] = in.valueOffset();
        index[at + 1] = in.valueLength();
      }
    }
    in.leave(outer);
  }

  private Value value(int at) {
    return new Value(array, index[at + VALUE], index[at + VALUE + 1]);
  }

  private static int word(int hash) {
    return hash >>> 28;
  }

  private static long bit(int hash) {
    return 1L << (hash >>> 22);
  }

  public @Nullable Value get(Key key) {
    return (filter[word(key.hash)] & bit(key.hash)) == 0 ? null : find(key);
  }

  private @Nullable Value find(Key key) {
    for (int at = end - STRIDE; at >= 0; at -= STRIDE) {
      if (index[at] == key.hash && key.isAt(array, index[at + NAME], index[at + NAME + 1])) {
        return value(at);
      }
    }
    return null;
  }

  public boolean has(Key key) {
    return get(key) != null;
  }

  /** Returns null when the attribute is absent or empty. */
  public @Nullable String text(Key key) {
    Value value = get(key);
    return value == null ? null : unlessEmpty(value.text());
  }

  private static @Nullable String unlessEmpty(@Nullable String text) {
    return text == null || text.isEmpty() ? null : text;
  }

  /** The first of these attributes that holds a count, or -1. */
  public long count(Key... keys) {
    for (Key key : keys) {
      Value value = get(key);
      long count = value == null ? -1 : value.count();
      if (count >= 0) {
        return count;
      }
    }
    return -1;
  }

  /** Visits the attributes whose names start so and that have text, with the rest of each name. */
  public void forEachUnder(Key prefix, BiConsumer<String, String> action) {
    forEachNamed(
        prefix,
        (name, value) -> {
          String text = value.text();
          if (text != null) {
            action.accept(name.substring(prefix.toString().length()), text);
          }
        });
  }

  /** Whether the attribute is there, or any under a {@linkplain Key#isPrefix prefix}. */
  public boolean hasPlace(Key name) {
    return name.isPrefix() ? hasAnyUnder(name) : has(name);
  }

  /** Returns false only if no name starts so, even among those that are not looked at. */
  public boolean mayHaveUnder(Key prefix) {
    return end == MAX_INDEXED * STRIDE || hasAnyUnder(prefix);
  }

  private boolean hasAnyUnder(Key prefix) {
    for (int at = firstUnder(prefix); at < end; at += STRIDE) {
      if (startsWith(at, prefix)) {
        return true;
      }
    }
    return false;
  }

  /** Visits the attributes whose names start so, with the whole of each name. */
  public void forEachNamed(Key prefix, BiConsumer<String, Value> action) {
    for (int at = firstUnder(prefix); at < end; at += STRIDE) {
      if (startsWith(at, prefix)) {
        action.accept(new String(array, index[at + NAME], index[at + NAME + 1], UTF_8), value(at));
      }
    }
  }

  /** Returns the end of the index if no name can start so. */
  private int firstUnder(Key prefix) {
    return (starts & prefix.startBit) == 0 ? end : 0;
  }

  private boolean startsWith(int at, Key prefix) {
    int length = prefix.bytes.length();
    return index[at + NAME + 1] >= length
        && (length == 0 || array[index[at + NAME] + length - 1] == prefix.bytes.array()[length - 1])
        && prefix.isAt(array, index[at + NAME], length);
  }

  /** Writes a string attribute under the given field number; nothing for null. */
  public static void write(ProtoWriter out, int field, Key key, @Nullable String text) {
    if (text != null) {
      long pair = out.begin(field, key.bytes.length() + text.length() + 6);
      long value =
          out.bytes(KeyValue.KEY_FIELD_NUMBER, key.bytes)
              .begin(KeyValue.VALUE_FIELD_NUMBER, text.length() + 2);
      out.text(AnyValue.STRING_VALUE_FIELD_NUMBER, text).end(value);
      out.end(pair);
    }
  }

  /** Writes an integer attribute; nothing for a negative count, which means unknown. */
  public static void write(ProtoWriter out, int field, Key key, long count) {
    if (count >= 0) {
      writeVarint(out, field, key, AnyValue.INT_VALUE_FIELD_NUMBER, count);
    }
  }

  public static void write(ProtoWriter out, int field, Key key, double amount) {
    long pair = out.begin(field);
    long value = out.bytes(KeyValue.KEY_FIELD_NUMBER, key.bytes).begin(KeyValue.VALUE_FIELD_NUMBER);
    out.fixed64(AnyValue.DOUBLE_VALUE_FIELD_NUMBER, Double.doubleToRawLongBits(amount)).end(value);
    out.end(pair);
  }

  public static void write(ProtoWriter out, int field, Key key, boolean flag) {
    writeVarint(out, field, key, AnyValue.BOOL_VALUE_FIELD_NUMBER, flag ? 1 : 0);
  }

  private static void writeVarint(ProtoWriter out, int field, Key key, int kind, long number) {
    long pair = out.begin(field);
    long value = out.bytes(KeyValue.KEY_FIELD_NUMBER, key.bytes).begin(KeyValue.VALUE_FIELD_NUMBER);
    out.varint(kind, number).end(value);
    out.end(pair);
  }
}
