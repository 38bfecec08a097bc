package dev.turngate.otlp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turngate.testing.Seen;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonToProtoTest {
  private static List<Seen> read(String json) {
    return Seen.in(JsonToProto.convert(Slice.of(json.replace('\'', '"')), Signal.TRACES.request()));
  }

  private static String wrapped(String fields) {
    return "{'resourceSpans':[{'scopeSpans':[{'spans':[{" + fields + "}]}]}]}";
  }

  private static Seen span(String fields) {
    return read(wrapped(fields)).get(0);
  }

  private static Object value(String json) {
    return span("'attributes':[{'key':'k','value':" + json + "}]").attributes().get("k");
  }

  @ParameterizedTest
  @CsvSource({"00000000000000fB", "AAAAAAAAAPs=", "AAAAAAAAAPs"})
  void ids_areHexOrBase64(String id) {
    assertThat(span("'spanId':'" + id + "'").id()).isEqualTo(0xfb);
  }

  @Test
  void hexOfTheWrongLength_isNotTakenForBase64() {
    assertThat(span("'spanId':'00000000abc'").span().getSpanId().size()).isNotEqualTo(8);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "1798000000123456789, 1798000000123456789",
        "'1798000000123456789', 1798000000123456789",
        "1.798e18, 1798000000000000000",
        "'18446744073709551615', -1"
      })
  void times_keepEveryDigit(String json, long expected) {
    assertThat(span("'endTimeUnixNano':" + json).span().getEndTimeUnixNano()).isEqualTo(expected);
  }

  @Test
  void nullsAndUnknownFields_areIgnored() {
    Span span =
        span("'name':'n','status':null,'parentSpanId':null,'events':[null],'new':{'a':[1]},'kind':'NEXT'")
            .span();
    assertThat(span).isEqualTo(Span.newBuilder().setName("n").build());
  }

  @Test
  void integerTooLargeForItsType_becomesADouble() {
    assertThat(value("{'intValue':1e21}")).isEqualTo(1e21);
    assertThat(value("{'intValue':12.0}")).isEqualTo(12L);
  }

  @Test
  void loneSurrogatesAndNul_areReplaced() {
    assertThat(value("{'stringValue':'a\\ud83d b\\u0000 \\ud83d\\ude4f \\ude4f'}"))
        .isEqualTo("a� b� 🙏 �");
  }

  @Test
  void byteOrderMarkSeveralDocumentsAndOldNames_loseNoSpan() {
    String tempo = "{'batches':[{'instrumentationLibrarySpans':[{'spans':[{'name':'b'}]}]}]}";
    assertThat(read("\uFEFF" + wrapped("'name':'a'") + "\r\n" + tempo))
        .extracting(each -> each.span().getName())
        .containsExactly("a", "b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'endTimeUnixNano':'soon' | /resourceSpans/0/scopeSpans/0/spans/0/endTimeUnixNano: expected an integer",
        "'endTimeUnixNano':1e999999999 | expected an integer of 64 bits",
        "'endTimeUnixNano':1.5 | expected an integer of 64 bits",
        "'attributes':{'a':1} | attributes: expected an array",
        "'name':['x'] | expected a string",
        "'name':'x' 'kind':1 | invalid JSON at line 1, column"
      })
  void faults_nameThePlaceAndTheCause(String fields, String message) {
    assertThatThrownBy(() -> span(fields))
        .isInstanceOf(MalformedException.class)
        .hasMessageContaining(message);
  }
}
