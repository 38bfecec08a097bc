package dev.turngate.otlp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.protobuf.util.JsonFormat;
import dev.turngate.testing.Seen;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The byte-level code agrees with the generated classes and protobuf's own JSON. */
class WirePropertiesTest {
  private static ExportTraceServiceRequest request(long seed) {
    return new RandomMessages(seed).fill(ExportTraceServiceRequest.getDefaultInstance(), 7);
  }

  private static Slice bytes(ExportTraceServiceRequest request) {
    return Slice.of(request.toByteArray());
  }

  @Property(tries = 150, seed = "1")
  void view_readsWhatTheGeneratedClassesRead(@ForAll long seed) {
    var request = request(seed);
    var items =
        Requests.items(ProtoCheck.accept(bytes(request), Signal.TRACES.request())).iterator();
    for (ResourceSpans resource : request.getResourceSpansList()) {
      for (ScopeSpans scope : resource.getScopeSpansList()) {
        for (Span span : scope.getSpansList()) {
          var view = new SpanView(items.next());
          assertThat(view.scopeName()).isEqualTo(scope.getScope().getName());
          assertAgrees(view, span);
        }
      }
    }
    assertThat(items).isExhausted();
  }

  /** A parser takes an attribute's fields in any order, and the last of each. */
  @Property(tries = 200, seed = "9")
  void attribute_isReadInAnyLayout(@ForAll long seed) {
    var random = new Random(seed);
    String name = "turngate." + "k".repeat(random.nextInt(200));
    String text =
        "v".repeat(random.nextBoolean() ? random.nextInt(300) : 16_300 + random.nextInt(200));
    var key = KeyValue.newBuilder().setKey(name).build().toByteString();
    var value =
        KeyValue.newBuilder()
            .setValue(AnyValue.newBuilder().setStringValue(text))
            .build()
            .toByteString();
    var earlier = KeyValue.newBuilder().setKey("other").build().toByteString();
    for (var pair :
        List.of(key.concat(value), value.concat(key), earlier.concat(value).concat(key))) {
      var span =
          new Item(
              Envelope.of("", ""),
              new ProtoWriter(0)
                  .bytes(Span.ATTRIBUTES_FIELD_NUMBER, Slice.of(pair.toByteArray()))
                  .slice());
      Attributes read = new SpanView(span).attributes();
      assertThat(read.get(Key.of(name)).text()).isEqualTo(text);
      assertThat(read.has(Key.of("other"))).isFalse();
      assertThat(span.without(Key.of("turngate.")).bytes().length()).isZero();
      assertThat(span.without(Key.of("")).bytes().length()).isZero();
    }
  }

  private static void assertAgrees(SpanView view, Span span) {
    if (!span.getTraceId().isEmpty()) {
      assertThat(view.traceId().bytes().copy()).isEqualTo(span.getTraceId().toByteArray());
    }
    long parent =
        span.getParentSpanId().isEmpty()
            ? 0
            : span.getParentSpanId().asReadOnlyByteBuffer().getLong();
    assertThat(view.spanId()).isEqualTo(span.getSpanId().isEmpty() ? 0 : new Seen(span).id());
    assertThat(view.parentId()).isEqualTo(parent);
    assertThat(view.hasRemoteParent()).isEqualTo(parent != 0 && (span.getFlags() & 0x300) == 0x300);
    assertThat(view.name()).isEqualTo(span.getName());
    assertThat(view.startNanos()).isEqualTo(span.getStartTimeUnixNano());
    assertThat(view.endNanos()).isEqualTo(span.getEndTimeUnixNano());
    assertThat(view.statusMessage()).isEqualTo(span.getStatus().getMessage());
    assertThat(view.hasErrorStatus())
        .isEqualTo(span.getStatus().getCode() == Status.StatusCode.STATUS_CODE_ERROR);
    assertAgrees(view.attributes(), span.getAttributesList());
    assertThat(view.events()).hasSize(span.getEventsCount());
    for (int i = 0; i < span.getEventsCount(); i++) {
      assertAgrees(view.events().get(i), span.getEvents(i).getAttributesList());
    }
  }

  private static void assertAgrees(Attributes view, List<KeyValue> attributes) {
    Map<String, AnyValue> last = new HashMap<>();
    attributes.forEach(each -> last.put(each.getKey(), each.getValue()));
    assertThat(view.has(Key.of("absent"))).isFalse();
    last.forEach(
        (key, expected) -> {
          Value value = view.get(Key.of(key));
          switch (expected.getValueCase()) {
            case STRING_VALUE -> assertThat(value.text()).isEqualTo(expected.getStringValue());
            case INT_VALUE -> assertThat(value.count()).isEqualTo(expected.getIntValue());
            case BOOL_VALUE -> assertThat(value.text()).isEqualTo("" + expected.getBoolValue());
            case DOUBLE_VALUE -> assertThat(value.text()).isEqualTo("" + expected.getDoubleValue());
            case BYTES_VALUE ->
                assertThat(value.utf8().copy()).isEqualTo(expected.getBytesValue().toByteArray());
            default -> assertThat(value.text()).isNull();
          }
        });
  }

  @Property(tries = 100, seed = "2")
  void cuttingAndRegrouping_keepsEachSpanWithItsResourceAndScope(@ForAll long seed) {
    var request = request(seed);
    var regrouped = new ArrayList<ResourceSpans>();
    for (List<Item> run : Requests.cut(Requests.items(bytes(request)), 20_000)) {
      Slice encoded = Requests.encode(run);
      assertThat(run.size() == 1 || encoded.length() <= 20_000).isTrue();
      regrouped.addAll(oneSpanEach(Seen.parse(encoded)));
    }
    assertThat(regrouped.stream().map(ResourceSpans::toByteString))
        .containsExactlyInAnyOrderElementsOf(
            oneSpanEach(request).stream().map(ResourceSpans::toByteString).toList());
  }

  private static List<ResourceSpans> oneSpanEach(ExportTraceServiceRequest request) {
    var singles = new ArrayList<ResourceSpans>();
    for (ResourceSpans resource : request.getResourceSpansList()) {
      for (ScopeSpans scope : resource.getScopeSpansList()) {
        for (Span span : scope.getSpansList()) {
          var one = scope.toBuilder().clearSpans().addSpans(span);
          singles.add(resource.toBuilder().clearScopeSpans().addScopeSpans(one).build());
        }
      }
    }
    return singles;
  }

  @Property(tries = 100, seed = "3")
  void without_dropsOnlyTheNamedAttributes(@ForAll long seed) throws IOException {
    for (Item item : Requests.items(bytes(request(seed)))) {
      Span before = Span.parseFrom(item.bytes().buffer());
      var kept =
          before.getAttributesList().stream().filter(a -> !a.getKey().startsWith("turngate."));
      assertThat(Span.parseFrom(item.without(Key.of("turngate.")).bytes().buffer()))
          .isEqualTo(before.toBuilder().clearAttributes().addAllAttributes(kept.toList()).build());
    }
  }

  @Property(tries = 60, seed = "4")
  void writtenJson_readsBackInProtobufAndHere(@ForAll long seed) throws IOException {
    var request = request(seed);
    byte[] json = ProtoToJson.convert(bytes(request), Signal.TRACES.request()).copy();
    assertThat(Seen.parse(Seen.JSON.readTree(json))).isEqualTo(request);
    assertThat(Seen.parse(JsonToProto.convert(Slice.of(json), Signal.TRACES.request())))
        .isEqualTo(request);
  }

  /** That printer writes base64 ids and enum names. */
  @Property(tries = 60, seed = "5")
  void protobufsOwnJson_isRead(@ForAll long seed, @ForAll boolean snakeCase) throws IOException {
    var request = request(seed);
    var printer =
        snakeCase ? JsonFormat.printer().preservingProtoFieldNames() : JsonFormat.printer();
    assertThat(
            Seen.parse(
                JsonToProto.convert(Slice.of(printer.print(request)), Signal.TRACES.request())))
        .isEqualTo(request);
  }

  @Property(tries = 1500, seed = "6")
  void damagedBytes_areRefusedOrSafeForEveryLaterReader(@ForAll long seed) {
    var random = new Random(seed);
    var original = new RandomMessages(seed).fill(ExportTraceServiceRequest.getDefaultInstance(), 4);
    byte[] bytes = original.toByteArray();
    for (int i = 0; i < 2 && bytes.length > 0; i++) {
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
    }
    Slice accepted;
    try {
      accepted = ProtoCheck.accept(Slice.of(bytes), Signal.TRACES.request());
    } catch (MalformedException e) {
      assertThat(e).hasMessageContaining("invalid protobuf");
      return;
    }
    assertThatCode(
            () -> {
              Seen.parse(accepted);
              Seen.JSON.readTree(ProtoToJson.convert(accepted, Signal.TRACES.request()).text());
              Requests.items(accepted).forEach(item -> new SpanView(item).scopeName());
            })
        .doesNotThrowAnyException();
  }

  @Property(tries = 60, seed = "7")
  void metrics_surviveBothDirectionsOfJson(@ForAll long seed) throws IOException {
    var metrics =
        new RandomMessages(seed).fill(ExportMetricsServiceRequest.getDefaultInstance(), 7);
    MessageType type = Signal.METRICS.request();
    Slice ours =
        ProtoToJson.convert(ProtoCheck.accept(Slice.of(metrics.toByteArray()), type), type);
    for (Slice json : List.of(ours, Slice.of(JsonFormat.printer().print(metrics)))) {
      assertThat(ExportMetricsServiceRequest.parseFrom(JsonToProto.convert(json, type).buffer()))
          .isEqualTo(metrics);
    }
  }
}
