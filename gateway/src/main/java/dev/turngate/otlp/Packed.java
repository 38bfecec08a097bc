package dev.turngate.otlp;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;

/** Repeated numbers encoded as one run of bytes, such as a histogram's buckets. */
final class Packed {
  private Packed() {}

  interface Visitor {
    void accept(long number) throws IOException;
  }

  static void forEach(Slice run, int wireType, Visitor visitor) {
    var in = CodedInputStream.newInstance(run.array(), run.offset(), run.length());
    try {
      while (!in.isAtEnd()) {
        visitor.accept(wireType == WireFormat.WIRETYPE_VARINT ? in.readInt64() : in.readFixed64());
      }
    } catch (IOException e) {
      throw new MalformedException("invalid protobuf: a list of numbers is cut short");
    }
  }
}
