package dev.turngate.otlp;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.turngate.otlp.MessageType.Field;
import io.opentelemetry.proto.common.v1.AnyValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HexFormat;
import java.util.function.IntFunction;

/** Turns OTLP JSON, as real senders write it, into protobuf in one pass and without a tree. */
public final class JsonToProto {
  /** Python writes NaN bare, and hand-made senders leave control characters unescaped. */
  public static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  /** A length that no id has, so that the span is refused like one from protobuf. */
  private static final Slice IMPOSSIBLE_ID = Slice.of(new byte[1]);

  private static final int MAX_NUMBER_CHARS = 64;

  private final JsonParser in;
  private final ProtoWriter out;

  private JsonToProto(JsonParser in, ProtoWriter out) {
    this.in = in;
    this.out = out;
  }

  /**
   * Returns what {@link ProtoCheck} would pass. Several documents in a row make one message.
   *
   * @throws MalformedException naming the place and the cause
   */
  public static Slice convert(Slice json, MessageType type) {
    return convert(json, type, length -> new byte[length / 2]);
  }

  /** This does the same, into the array that {@code room} gives for JSON of that length. */
  public static Slice convert(Slice json, MessageType type, IntFunction<byte[]> room) {
    Slice text = Text.clean(json);
    var out = new ProtoWriter(room.apply(text.length()));
    try (JsonParser in = JSON.createParser(text.array(), text.offset(), text.length())) {
      var converter = new JsonToProto(in, out);
      while (in.nextToken() != null) {
        converter.message(type, 0);
      }
      return out.slice();
    } catch (JsonProcessingException e) {
      throw malformed(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads the value that the parser is on as one field of a message, and writes that field. */
  static void field(JsonParser in, Field field, int depth, ProtoWriter out) throws IOException {
    new JsonToProto(in, out).value(field, depth);
  }

  /** A syntax error in words for the sender. */
  public static MalformedException malformed(JsonProcessingException e) {
    var at = e.getLocation();
    String place = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
    return new MalformedException("invalid JSON" + place + ": " + e.getOriginalMessage());
  }

  private void message(MessageType type, int depth) throws IOException {
    if (depth > MessageType.MAX_DEPTH) {
      throw ProtoCheck.tooDeep();
    }
    if (!in.isExpectedStartObjectToken()) {
      throw expected("an object");
    }
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      Field field = type.field(name);
      if (in.nextToken() == JsonToken.VALUE_NULL || field == null) {
        in.skipChildren();
      } else if (field.repeated()) {
        list(field, depth);
      } else {
        value(field, depth);
      }
    }
  }

  private void list(Field field, int depth) throws IOException {
    if (!in.isExpectedStartArrayToken()) {
      throw expected("an array");
    }
    if (field.packable()) {
      long begun = out.begin(field.number());
      while (in.nextToken() != JsonToken.END_ARRAY) {
        out.untagged(field.wireType(), number(field));
      }
      out.end(begun);
      return;
    }
    while (in.nextToken() != JsonToken.END_ARRAY) {
      if (!in.hasToken(JsonToken.VALUE_NULL)) {
        value(field, depth);
      }
    }
  }

  private void value(Field field, int depth) throws IOException {
    if (field.message() != null) {
      long begun = out.begin(field.number(), depth < 2 ? RequestWriter.USUAL_GROUP_BYTES : 0);
      message(field.message(), depth + 1);
      out.end(begun);
    } else if (field.type() == FieldDescriptor.Type.STRING) {
      out.text(field.number(), Text.clean(scalar("a string")));
    } else if (field.idBytes() > 0) {
      out.bytes(field.number(), id(scalar("an id"), field.idBytes()));
    } else if (field.type() == FieldDescriptor.Type.BYTES) {
      out.bytes(field.number(), base64());
    } else if (isAttributeInteger(field) && !fitsLong()) {
      // JavaScript calls every whole number an integer, 1e21 too.
      out.fixed64(AnyValue.DOUBLE_VALUE_FIELD_NUMBER, Double.doubleToLongBits(real()));
    } else {
      out.number(field.number(), field.wireType(), number(field));
    }
  }

  private static boolean isAttributeInteger(Field field) {
    return field.type() == FieldDescriptor.Type.INT64
        && field.descriptor().getContainingType().equals(AnyValue.getDescriptor());
  }

  private long number(Field field) throws IOException {
    return switch (field.type()) {
      case BOOL -> bool() ? 1 : 0;
      case DOUBLE -> Double.doubleToLongBits(real());
      case ENUM -> enumNumber(field);
      case SINT32 -> Integer.toUnsignedLong(CodedOutputStream.encodeZigZag32((int) integer()));
      default -> integer();
    };
  }

  private boolean bool() throws IOException {
    return switch (scalar("true or false")) {
      case "true" -> true;
      case "false" -> false;
      default -> throw expected("true or false");
    };
  }

  private double real() throws IOException {
    try {
      return Double.parseDouble(scalar("a number"));
    } catch (NumberFormatException e) {
      throw expected("a number");
    }
  }

  /** A name this version does not know reads as "unspecified". */
  private long enumNumber(Field field) throws IOException {
    String text = scalar("a number or an enum name");
    if (text.isEmpty() || Character.isLetter(text.charAt(0))) {
      var value = field.descriptor().getEnumType().findValueByName(text);
      return value == null ? 0 : value.getNumber();
    }
    return integer();
  }

  private boolean fitsLong() throws IOException {
    try {
      decimal().longValueExact();
      return true;
    } catch (ArithmeticException e) {
      return false;
    }
  }

  /** Any 64 bits, signed or not, and never by way of a double. */
  private long integer() throws IOException {
    BigDecimal value = decimal();
    try {
      boolean unsigned = value.signum() > 0 && value.precision() >= 19;
      return unsigned && value.scale() == 0
          ? Long.parseUnsignedLong(value.toString())
          : value.longValueExact();
    } catch (ArithmeticException | NumberFormatException e) {
      throw expected("an integer of 64 bits");
    }
  }

  private BigDecimal decimal() throws IOException {
    String text = scalar("an integer");
    try {
      if (text.length() <= MAX_NUMBER_CHARS) {
        return new BigDecimal(text);
      }
    } catch (NumberFormatException e) {
      throw expected("an integer");
    }
    throw expected("an integer of 64 bits");
  }

  private static Slice id(String text, int bytes) {
    try {
      if (text.chars().allMatch(HexFormat::isHexDigit)) {
        return Slice.of(HexFormat.of().parseHex(text));
      }
      Slice decoded = base64(text);
      return decoded.length() == bytes ? decoded : IMPOSSIBLE_ID;
    } catch (IllegalArgumentException e) {
      return IMPOSSIBLE_ID;
    }
  }

  private Slice base64() throws IOException {
    try {
      return base64(scalar("base64"));
    } catch (IllegalArgumentException e) {
      throw expected("base64");
    }
  }

  private static Slice base64(String text) {
    return Slice.of(Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/')));
  }

  private String scalar(String wanted) throws IOException {
    if (!in.currentToken().isScalarValue()) {
      throw expected(wanted);
    }
    return in.getText();
  }

  private MalformedException expected(String wanted) {
    String path = in.getParsingContext().pathAsPointer().toString();
    return new MalformedException(
        "invalid OTLP JSON at " + (path.isEmpty() ? "the top" : path) + ": expected " + wanted);
  }
}
