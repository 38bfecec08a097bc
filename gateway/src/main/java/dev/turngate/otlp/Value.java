package dev.turngate.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Doubles;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.ArrayValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An encoded attribute value, read as whatever the caller needs. SDKs are loose with types. */
public final class Value {
  private static final int MAX_NUMBER_BYTES = 32;

  private final byte[] array;
  private final int from;
  private final int bytes;
  private int kind;
  private long number;
  private int offset;
  private int length;

  /** Reads an encoded {@code AnyValue}. */
  public static Value of(Slice encoded) {
    return new Value(encoded.array(), encoded.offset(), encoded.length());
  }

  Value(byte[] array, int from, int bytes) {
    this.array = array;
    this.from = from;
    this.bytes = bytes;
    if (bytes >= 2 && array[from] == ProtoReader.TEXT_TAG && array[from + 1] == bytes - 2) {
      // A short string, as nearly all that are read are.
      kind = AnyValue.STRING_VALUE_FIELD_NUMBER;
      offset = from + 2;
      length = bytes - 2;
    } else {
      read(new ProtoReader(array, from, bytes));
    }
  }

  private void read(ProtoReader in) {
    while (in.next()) {
      if (in.field() <= AnyValue.BYTES_VALUE_FIELD_NUMBER) {
        kind = in.field();
        number = in.number();
        offset = in.valueOffset();
        length = in.valueLength();
      }
    }
  }

  /** Returns null for a list, a map or no value. */
  public @Nullable String text() {
    return switch (kind) {
      case AnyValue.STRING_VALUE_FIELD_NUMBER -> new String(array, offset, length, UTF_8);
      case AnyValue.BYTES_VALUE_FIELD_NUMBER -> Text.clean(encoded()).text();
      case AnyValue.BOOL_VALUE_FIELD_NUMBER -> Boolean.toString(number != 0);
      case AnyValue.INT_VALUE_FIELD_NUMBER -> Long.toString(number);
      case AnyValue.DOUBLE_VALUE_FIELD_NUMBER -> Double.toString(Double.longBitsToDouble(number));
      default -> null;
    };
  }

  /** Returns a Boolean, Long, Double or String, or null for a list, a map or no value. */
  public @Nullable Object scalar() {
    return switch (kind) {
      case AnyValue.BOOL_VALUE_FIELD_NUMBER -> Boolean.valueOf(number != 0);
      case AnyValue.INT_VALUE_FIELD_NUMBER -> Long.valueOf(number);
      case AnyValue.DOUBLE_VALUE_FIELD_NUMBER -> Double.valueOf(amount());
      default -> text();
    };
  }

  /** Returns the whole {@code AnyValue}. */
  public Slice asSent() {
    return new Slice(array, from, bytes);
  }

  /** The bytes of a string, a list or a map. Empty for a number. */
  public Slice encoded() {
    return new Slice(array, offset, length);
  }

  /** The bytes of a string, for a reader that would rather not decode a whole prompt. */
  public Slice utf8() {
    boolean textual =
        kind == AnyValue.STRING_VALUE_FIELD_NUMBER || kind == AnyValue.BYTES_VALUE_FIELD_NUMBER;
    return textual ? encoded() : Slice.EMPTY;
  }

  /** Returns the number of the field of {@code AnyValue} that is set, or 0 for none. */
  public int kind() {
    return kind;
  }

  /** Returns the encoded elements of a list, or the encoded attributes of a map. */
  public List<Slice> members() {
    var members = new ArrayList<Slice>();
    for (var in = new ProtoReader(encoded()); in.next(); ) {
      if (in.field() == ArrayValue.VALUES_FIELD_NUMBER) {
        members.add(in.bytes());
      }
    }
    return members;
  }

  /** Returns an {@code AnyValue} with just the value that counts, and no other field. */
  public Slice canonical() {
    var in = new ProtoReader(array, from, bytes);
    Slice last = Slice.EMPTY;
    while (in.next()) {
      last = in.field() == kind ? in.encoded() : last;
    }
    return last;
  }

  public boolean isInteger() {
    return kind == AnyValue.INT_VALUE_FIELD_NUMBER;
  }

  /** A count sent as an integer, a double or text. Negative when it is none of them. */
  public long count() {
    return kind == AnyValue.INT_VALUE_FIELD_NUMBER ? number : count(amount());
  }

  /** A number sent as an integer, a double or text. It is not a number when it is none of them. */
  public double amount() {
    return switch (kind) {
      case AnyValue.INT_VALUE_FIELD_NUMBER -> (double) number;
      case AnyValue.DOUBLE_VALUE_FIELD_NUMBER -> Double.longBitsToDouble(number);
      case AnyValue.STRING_VALUE_FIELD_NUMBER ->
          length > MAX_NUMBER_BYTES
              ? Double.NaN
              : Objects.requireNonNullElse(Doubles.tryParse(encoded().text().strip()), Double.NaN);
      default -> Double.NaN;
    };
  }

  private static long count(double value) {
    return Double.isFinite(value) ? (long) Math.floor(value) : -1;
  }
}
