package dev.turngate.otlp;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;

/**
 * The one full walk over a protobuf request. What passes is a message that any OTLP parser takes,
 * so later stages read only the fields they need and check nothing.
 */
public final class ProtoCheck {
  private ProtoCheck() {}

  /**
   * Returns the message itself, or a copy with its text repaired.
   *
   * @throws MalformedException if it is no message of that type, or nests too deeply
   */
  public static Slice accept(Slice message, MessageType type) {
    if (check(new ProtoReader(message), type, 0)) {
      return message;
    }
    var repaired = new ProtoWriter(message.length());
    repair(new ProtoReader(message), type, repaired);
    return repaired.slice();
  }

  /** Returns whether all text is clean. */
  private static boolean check(ProtoReader in, MessageType type, int depth) {
    if (depth > MessageType.MAX_DEPTH) {
      throw tooDeep();
    }
    boolean clean = true;
    while (in.next()) {
      var field = type.field(in.field());
      if (field == null) {
        continue;
      }
      if (in.wireType() != field.wireType()) {
        if (!field.packable() || in.wireType() != WireFormat.WIRETYPE_LENGTH_DELIMITED) {
          throw in.malformed(field.descriptor().getFullName() + " has the wrong wire type");
        }
        Packed.forEach(in.bytes(), field.wireType(), number -> {});
      } else if (field.message() != null) {
        if (field.message().isAttribute
            && depth + 2 <= MessageType.MAX_DEPTH
            && in.isCleanTextAttribute()) {
          continue;
        }
        int outer = in.enter();
        clean &= check(in, field.message(), depth + 1);
        in.leave(outer);
      } else if (field.type() == FieldDescriptor.Type.STRING) {
        clean &= in.isCleanText();
      }
    }
    return clean;
  }

  private static void repair(ProtoReader in, MessageType type, ProtoWriter out) {
    while (in.next()) {
      var field = type.field(in.field());
      if (field != null && field.message() != null) {
        long begun = out.begin(field.number(), in.bytes().length());
        int outer = in.enter();
        repair(in, field.message(), out);
        in.leave(outer);
        out.end(begun);
      } else if (field != null && field.type() == FieldDescriptor.Type.STRING) {
        out.bytes(field.number(), Text.clean(in.bytes()));
      } else {
        out.raw(in.encoded());
      }
    }
  }

  static MalformedException tooDeep() {
    return new MalformedException(
        "values nest deeper than the limit of " + MessageType.MAX_DEPTH + " messages");
  }
}
