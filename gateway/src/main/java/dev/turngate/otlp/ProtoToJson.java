package dev.turngate.otlp;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import dev.turngate.otlp.MessageType.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Objects;

/** Writes checked protobuf as strict OTLP JSON: hex ids, numeric enums, 64-bit integers quoted. */
public final class ProtoToJson {
  private final JsonGenerator out;

  private ProtoToJson(JsonGenerator out) {
    this.out = out;
  }

  public static Slice convert(Slice message, MessageType type) {
    var bytes = new SliceStream(message.length() + message.length() / 2);
    try {
      write(message, type, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.slice();
  }

  /** Leaves the stream open. */
  public static void write(Slice message, MessageType type, OutputStream stream)
      throws IOException {
    JsonGenerator out = JsonToProto.JSON.createGenerator(stream);
    new ProtoToJson(out).message(message, type);
    out.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
        .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM)
        .close();
  }

  /** Writes only the elements of a request's one list, so that several can share an array. */
  static void writeResources(Slice request, MessageType type, JsonGenerator out)
      throws IOException {
    new ProtoToJson(out).elements(request, Objects.requireNonNull(type.field(1)));
  }

  /** Protobuf lets the elements of a list lie apart, so each field takes a pass of its own. */
  private void message(Slice message, MessageType type) throws IOException {
    out.writeStartObject();
    for (long left = present(message, type); left != 0; left &= left - 1) {
      Field field = Objects.requireNonNull(type.field(Long.numberOfTrailingZeros(left)));
      out.writeFieldName(field.descriptor().getJsonName());
      if (field.repeated()) {
        out.writeStartArray();
        elements(message, field);
        out.writeEndArray();
      } else {
        single(message, field);
      }
    }
    out.writeEndObject();
  }

  /** The numbers of the fields to write: no defaults, and only the last member of a oneof. */
  private static long present(Slice message, MessageType type) {
    long present = 0;
    long member = 0;
    for (var in = new ProtoReader(message); in.next(); ) {
      Field field = type.field(in.field());
      if (field == null) {
        continue;
      }
      long bit = 1L << field.number();
      if (field.descriptor().getRealContainingOneof() != null) {
        member = bit;
      } else if (in.number() != 0 || field.repeated() || field.descriptor().hasPresence()) {
        present |= bit;
      } else {
        present &= ~bit;
      }
    }
    return present | member;
  }

  private void elements(Slice message, Field field) throws IOException {
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() != field.number()) {
        continue;
      }
      if (in.wireType() != WireFormat.WIRETYPE_LENGTH_DELIMITED) {
        number(in.number(), field);
      } else if (field.packable()) {
        Packed.forEach(in.bytes(), field.wireType(), number -> number(number, field));
      } else {
        bytes(in.bytes(), field);
      }
    }
  }

  private void single(Slice message, Field field) throws IOException {
    long number = 0;
    Slice bytes = Slice.EMPTY;
    for (var in = new ProtoReader(message); in.next(); ) {
      if (in.field() == field.number()) {
        number = in.number();
        bytes = in.bytes();
      }
    }
    if (field.wireType() == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
      bytes(bytes, field);
    } else {
      number(number, field);
    }
  }

  private void bytes(Slice value, Field field) throws IOException {
    int offset = value.offset();
    if (field.message() != null) {
      message(value, field.message());
    } else if (field.type() == FieldDescriptor.Type.STRING) {
      out.writeUTF8String(value.array(), offset, value.length());
    } else if (field.idBytes() > 0) {
      out.writeString(HexFormat.of().formatHex(value.array(), offset, offset + value.length()));
    } else {
      out.writeBinary(value.array(), offset, value.length());
    }
  }

  private void number(long value, Field field) throws IOException {
    switch (field.type()) {
      case BOOL -> out.writeBoolean(value != 0);
      case DOUBLE -> out.writeNumber(Double.longBitsToDouble(value));
      case INT64, SFIXED64 -> out.writeString(Long.toString(value));
      case UINT64, FIXED64 -> out.writeString(Long.toUnsignedString(value));
      case UINT32, FIXED32 -> out.writeNumber(Integer.toUnsignedLong((int) value));
      case SINT32 -> out.writeNumber(CodedInputStream.decodeZigZag32((int) value));
      default -> out.writeNumber((int) value);
    }
  }
}
