package dev.turngate.otlp;

import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Finds attributes among encoded bytes. Of two with one name, the later counts. */
public final class Attributes {
  /** Any further ones travel on with their span but are not looked at. */
  private static final int MAX_INDEXED = 100_000;

  private int[] hashes = new int[16];
  private Slice[] names = new Slice[16];
  private Slice[] values = new Slice[16];
  private int size;

  /** One bit for each name's hash. Most lookups are for absent names, and end here. */
  private final long[] filter = new long[4];

  Attributes() {}

  /** The attributes that a message holds under the given field number. */
  public static Attributes of(Slice message, int field) {
    var attributes = new Attributes();
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() == field) {
        attributes.add(in);
      }
    }
    return attributes;
  }

  /** Indexes the key-value pair that the reader is on. */
  void add(ProtoReader in) {
    if (size == MAX_INDEXED) {
      return;
    }
    if (size == hashes.length) {
      hashes = Arrays.copyOf(hashes, size * 2);
      names = Arrays.copyOf(names, size * 2);
      values = Arrays.copyOf(values, size * 2);
    }
    Slice name = Slice.EMPTY;
    Slice value = Slice.EMPTY;
    int outer = in.enter();
    while (in.next()) {
      if (in.field() == KeyValue.KEY_FIELD_NUMBER) {
        name = in.bytes();
      } else if (in.field() == KeyValue.VALUE_FIELD_NUMBER) {
        value = in.bytes();
      }
    }
    in.leave(outer);
    hashes[size] = Key.hash(name);
    filter[word(hashes[size])] |= bit(hashes[size]);
    names[size] = name;
    values[size++] = value;
  }

  private static int word(int hash) {
    return hash >>> 30;
  }

  private static long bit(int hash) {
    return 1L << (hash >>> 24);
  }

  public @Nullable Value get(Key key) {
    if ((filter[word(key.hash)] & bit(key.hash)) != 0) {
      for (int i = size - 1; i >= 0; i--) {
        if (hashes[i] == key.hash && names[i].equals(key.bytes)) {
          return new Value(values[i]);
        }
      }
    }
    return null;
  }

  public boolean has(Key key) {
    return get(key) != null;
  }

  /** Null when the attribute is absent or empty. */
  public @Nullable String text(Key key) {
    Value value = get(key);
    String text = value == null ? null : value.text();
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
    for (int i = 0; i < size; i++) {
      String text = names[i].startsWith(prefix.bytes) ? new Value(values[i]).text() : null;
      if (text != null) {
        action.accept(names[i].text().substring(prefix.toString().length()), text);
      }
    }
  }

  /** Writes a string attribute under the given field number; nothing for null. */
  public static void write(ProtoWriter out, int field, Key key, @Nullable String text) {
    if (text != null) {
      long pair = out.begin(field);
      long value =
          out.bytes(KeyValue.KEY_FIELD_NUMBER, key.bytes).begin(KeyValue.VALUE_FIELD_NUMBER);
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
