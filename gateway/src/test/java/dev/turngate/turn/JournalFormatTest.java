package dev.turngate.turn;

import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Coverage;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.ParentLink;
import dev.turngate.dialect.SpanType;
import dev.turngate.journal.NewerRecordException;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.proto.JournalProto;
import dev.turngate.receive.IntakeRecord;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds the hand-written codecs equal to journal.proto, and checks what an older node makes of a
 * newer one's records.
 */
class JournalFormatTest {
  private static final Facts SPAN =
      new Dialects(Conventions.DEFAULTS)
          .read(
              new SpanView(
                  Requests.items(
                          Slice.of(
                              request(chat(2, 1).usage(7, 3).session("s").failed("no"))
                                  .toByteArray()))
                      .get(0)));
  private static final UnknownFieldSet.Field TEXT =
      UnknownFieldSet.Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8("new")).build();

  private static JournalProto.FactsList stored() throws IOException {
    return JournalProto.FactsList.parseFrom(FactsCodec.encode(List.of(SPAN)).plain().buffer());
  }

  private static Facts decode(JournalProto.Facts.Builder facts) {
    return FactsCodec.decode(
            Compressed.of(
                Slice.of(
                    JournalProto.FactsList.newBuilder().addSpans(facts).build().toByteArray())))
        .get(0);
  }

  @Test
  void enums_haveTheSchemasNumbers() {
    Map.of(
            SpanType.class,
            JournalProto.Facts.Type.getDescriptor(),
            Coverage.class,
            JournalProto.Facts.Coverage.getDescriptor(),
            ParentLink.class,
            JournalProto.Facts.ParentLink.getDescriptor(),
            Signal.class,
            JournalProto.ExportRecord.Signal.getDescriptor(),
            Revision.Kind.class,
            JournalProto.ExportRecord.Kind.getDescriptor(),
            IntakeRecord.Kind.class,
            JournalProto.IntakeRecord.Kind.getDescriptor())
        .forEach(
            (type, schema) ->
                assertThat(Stream.of(type.getEnumConstants()).map(Enum::name))
                    .isEqualTo(
                        IntStream.range(0, schema.getValues().size())
                            .mapToObj(number -> schema.findValueByNumber(number).getName())
                            .toList()));
    assertThat(
            Stream.of(Fact.values())
                .map(
                    fact ->
                        JournalProto.Facts.getDescriptor()
                            .findFieldByName(fact.name().toLowerCase(Locale.ROOT))
                            .getNumber()))
        .isEqualTo(IntStream.range(32, 32 + Fact.values().length).boxed().toList());
  }

  @Test
  void facts_areWhatTheGeneratedCodeReadsAndWrites() throws IOException {
    JournalProto.Facts read = stored().getSpans(0);
    assertThat(read.getUnknownFields().asMap()).isEmpty();
    assertThat(
            List.of(
                read.getSpanId(),
                read.getDurationNanos(),
                read.getUsage().getInput(),
                read.getSessionId(),
                read.getError(),
                read.getType()))
        .containsExactly(2L, 1_000_000_000_000L, 7L, "s", "no", JournalProto.Facts.Type.GENERATION);
    assertThat(decode(read.toBuilder())).isEqualTo(SPAN);
  }

  @Test
  void intakeRecord_isWhatTheGeneratedCodeReadsAndWrites() throws IOException {
    var record =
        new IntakeRecord(
            IntakeRecord.Kind.AMENDMENTS, "shop", 5, new TraceId(1, 2), 0, 9, Slice.of("payload"));
    var read = JournalProto.IntakeRecord.parseFrom(record.encode());
    assertThat(read.getUnknownFields().asMap()).isEmpty();
    assertThat(IntakeRecord.decode(Slice.of(read.toByteArray()))).isEqualTo(record);
  }

  @Test
  void factsOfANewerNode_areReadWithoutWhatIsNew() throws IOException {
    JournalProto.Facts.Builder newer =
        stored().getSpans(0).toBuilder()
            .setUnknownFields(
                UnknownFieldSet.newBuilder().addField(18, TEXT).addField(90, TEXT).build());
    newer
        .getUsageBuilder()
        .setUnknownFields(
            UnknownFieldSet.newBuilder()
                .addField(6, UnknownFieldSet.Field.newBuilder().addVarint(1).build())
                .build());
    assertThat(decode(newer)).isEqualTo(SPAN);
    assertThat(decode(newer.setTypeValue(9).setCoverageValue(9)).type()).isEqualTo(SpanType.OTHER);
  }

  @Test
  void revisionOfANewerNode_isRead_unlessItsKindIsUnknown() {
    var newer =
        JournalProto.ExportRecord.newBuilder()
            .setOutcome("suspended")
            .setUnknownFields(UnknownFieldSet.newBuilder().addField(90, TEXT).build());
    assertThat(
            ((Revision) ExportRecord.decode(Slice.of(newer.build().toByteArray())))
                .summary()
                .outcome())
        .isEqualTo(Outcome.COMPLETED);
    assertThatThrownBy(
            () -> ExportRecord.decode(Slice.of(newer.setKindValue(9).build().toByteArray())))
        .isInstanceOf(NewerRecordException.class);
  }
}
