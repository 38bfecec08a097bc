package dev.turngate.turn;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.proto.JournalProto;
import java.util.ArrayList;
import java.util.List;

/**
 * What the whole turn says of one revision's spans, for the exporters that normalize. Nothing in it
 * has been scrubbed.
 *
 * @param spans each span's facts, with its type in the turn, the turn's user, and the usage and
 *     cost that a provider should count on it
 * @param notes the rest, which most revisions lack. journal.proto describes it
 */
public record Resolution(List<Facts> spans, JournalProto.Resolution notes) {
  public Compressed encode() {
    ProtoWriter out = FactsCodec.write(spans);
    return Compressed.wrapping(out.raw(Slice.of(notes.toByteArray())).slice());
  }

  public static Resolution decode(Compressed encoded) {
    var spans = new ArrayList<Facts>();
    var notes = new ProtoWriter(0);
    for (var in = new ProtoReader(encoded.plain()); in.next(); ) {
      if (in.field() == JournalProto.Resolution.SPANS_FIELD_NUMBER) {
        spans.add(FactsCodec.decode(in.bytes(), Slice::text));
      } else {
        notes.raw(in.encoded());
      }
    }
    try {
      return new Resolution(spans, JournalProto.Resolution.parseFrom(notes.slice().buffer()));
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("the journal has a checksum", e);
    }
  }
}
