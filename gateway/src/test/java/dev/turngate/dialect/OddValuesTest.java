package dev.turngate.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.turngate.content.Content;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestSpan;
import dev.turngate.turn.FactsCodec;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** Recorded spans, with values that no SDK should send in place of some of theirs. */
class OddValuesTest {
  private static final List<Object> ODD =
      List.of(
          "",
          "\"",
          "{",
          "[]",
          "null",
          "[null,[1,2],{}]",
          "|",
          "{\"usage\":[],\"data\":7,\"kwargs\":3,\"lc\":1,\"id\":{}}",
          "{\"input\":\"x\",\"output\":1e400,\"role\":5,\"thread_id\":\"\\ud800\"}",
          "[".repeat(2000),
          -1,
          Long.MAX_VALUE,
          Double.NaN,
          true,
          AnyValue.getDefaultInstance());

  private static List<Item> recordedSpans() throws IOException {
    var spans = new ArrayList<Item>();
    try (var files = Files.walk(Path.of("recordings"))) {
      for (Path labels : files.filter(file -> file.endsWith("case.json")).sorted().toList()) {
        for (var request : Seen.JSON.readTree(labels.toFile()).get("requests")) {
          if (request.get("path").asText().endsWith("/v1/traces")) {
            var body =
                Slice.of(Files.readAllBytes(labels.resolveSibling(request.get("file").asText())));
            var encoding = Encoding.ofContentType(request.get("content_type").asText());
            spans.addAll(Requests.items(encoding.decode(body, Signal.TRACES.request())));
          }
        }
      }
    }
    return spans;
  }

  @Test
  void noDialectOrContentReaderFails_andFactsSurviveStorage() throws IOException {
    var faults = new ListAppender<ILoggingEvent>();
    faults.start();
    ((Logger) LoggerFactory.getLogger(Dialects.class)).addAppender(faults);
    var dialects = new Dialects(Conventions.DEFAULTS);
    var random = new Random(1);
    List<Item> recorded = recordedSpans();
    assertThat(recorded).hasSizeGreaterThan(1000);
    for (Item item : recorded) {
      for (int round = 0; round < 5; round++) {
        Span span = damaged(Span.parseFrom(item.bytes().buffer()), random);
        Facts facts =
            dialects.read(new SpanView(new Item(item.envelope(), Slice.of(span.toByteArray()))));
        assertThat(FactsCodec.decode(FactsCodec.encode(List.of(facts)))).containsExactly(facts);
        var content = new Content();
        content.add(
            new SpanView(new Item(Envelope.of("", ""), Slice.of(span.toByteArray()))), List.of());
        assertThat(content.toJson(facts.type() == SpanType.TOOL).get("input").isArray()).isTrue();
      }
    }
    assertThat(faults.list).isEmpty();
  }

  private static Span damaged(Span span, Random random) {
    Span.Builder copy = span.toBuilder();
    for (int i = 0; i < span.getAttributesCount(); i++) {
      if (random.nextInt(4) == 0) {
        copy.setAttributes(
            i,
            TestSpan.attribute(
                span.getAttributes(i).getKey(), ODD.get(random.nextInt(ODD.size()))));
      }
    }
    return copy.build();
  }
}
