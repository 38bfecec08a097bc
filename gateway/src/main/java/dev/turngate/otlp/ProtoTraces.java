package dev.turngate.otlp;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Streams export requests in protobuf, a span at a time. */
final class ProtoTraces {
  /** In a resource's group and in a scope's, the members are field 2 and the rest is the header. */
  private static final int MEMBERS = 2;

  private static final int MAX_FIELD_BYTES = 64 << 20;

  private ProtoTraces() {}

  /**
   * Reads requests as the Collector's file exporter writes them, each after its length in four
   * bytes.
   */
  static void readFramed(InputStream file, Regrouper out) throws IOException, InterruptedException {
    for (byte[] head = file.readNBytes(Integer.BYTES);
        head.length > 0;
        head = file.readNBytes(Integer.BYTES)) {
      int length = head.length < Integer.BYTES ? -1 : ByteBuffer.wrap(head).getInt();
      byte[] request = file.readNBytes(Math.max(0, Math.min(length, MAX_FIELD_BYTES)));
      if (request.length != length) {
        throw new EOFException();
      }
      read(new ByteArrayInputStream(request), out);
    }
  }

  static void read(InputStream file, Regrouper out) throws IOException, InterruptedException {
    var in = CodedInputStream.newInstance(file, 64 << 10);
    for (; !in.isAtEnd(); in.resetSizeCounter()) {
      if (field(in) != ExportTraceServiceRequest.RESOURCE_SPANS_FIELD_NUMBER) {
        throw new InvalidProtocolBufferException("not an export request");
      }
      group(in, out.resource(), out, true);
      out.endResource();
    }
  }

  private static void group(
      CodedInputStream in, ProtoWriter header, Regrouper out, boolean ofResource)
      throws IOException, InterruptedException {
    int outer = in.pushLimit(in.readRawVarint32());
    while (in.getBytesUntilLimit() > 0) {
      int field = field(in);
      if (field != MEMBERS) {
        header.bytes(field, bytes(in));
      } else if (ofResource) {
        group(in, out.beginScope(), out, false);
      } else {
        out.add(bytes(in));
      }
    }
    in.popLimit(outer);
  }

  private static int field(CodedInputStream in) throws IOException {
    int tag = in.readTag();
    if (WireFormat.getTagWireType(tag) != WireFormat.WIRETYPE_LENGTH_DELIMITED) {
      throw new InvalidProtocolBufferException("at these levels every field has a length");
    }
    return WireFormat.getTagFieldNumber(tag);
  }

  private static Slice bytes(CodedInputStream in) throws IOException {
    int length = in.readRawVarint32();
    if (length > MAX_FIELD_BYTES) {
      throw new MalformedException("a span is over 64 MiB");
    }
    return Slice.of(in.readRawBytes(length));
  }
}
