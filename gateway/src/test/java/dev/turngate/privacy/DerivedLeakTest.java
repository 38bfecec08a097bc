package dev.turngate.privacy;

import static dev.turngate.testing.Client.SESSIONS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.turngate.content.Trees;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.testing.Client;
import dev.turngate.testing.DuckDb;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.turn.Compressed;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Hides marked values in every recording, and looks for them in all that the gateway derives. Each
 * recording is sent three times: whole, in several chunks, and with most spans late and after a
 * restart.
 */
class DerivedLeakTest {
  private static final String MARKER = "zqxmarker";

  /**
   * These stay unmarked, so that spans keep their types and the gateway derives all that it can.
   */
  private static final Pattern TYPING =
      Pattern.compile(
          ".*(kind|[._]type|Type|operation.name|operationId|msg_template|method.name|event.name|checkpoint_ns)");

  private enum Way {
    WHOLE,
    CHUNKS,
    LATE
  }

  @TempDir Path folder;
  private final Set<String> markedKeys =
      new TreeSet<>(Set.of("gen_ai.conversation.id", "openai.agents.trace.metadata"));
  private final List<Sent> early = new ArrayList<>();
  private final List<Sent> late = new ArrayList<>();
  private String suffix;

  /** The padded requests would fill a quarter of the heap, so they wait compressed. */
  private record Sent(String path, String type, Compressed body) {
    Sent(String path, String type, Slice body) {
      this(path, type, Compressed.of(body));
    }
  }

  static List<Arguments> settings() {
    String prose = " and so on".repeat(7) + " " + MARKER;
    return List.of(
        Arguments.of("redact: {keys: KEYS}", "-" + MARKER),
        Arguments.of("content: drop, redact: {keys: KEYS}", "-" + MARKER),
        Arguments.of("redact: {patterns: ['zqx[a-z]+']}", "-" + MARKER),
        Arguments.of("content: drop", prose),
        Arguments.of("max_value_size: 64B", prose));
  }

  @ParameterizedTest
  @MethodSource("settings")
  void nothingDerived_revealsAHiddenValue(String privacy, String suffix) throws IOException {
    this.suffix = suffix;
    for (Path recording : Client.recordings()) {
      for (JsonNode request :
          Seen.JSON.readTree(recording.resolve("case.json").toFile()).get("requests")) {
        byte[] body = Files.readAllBytes(recording.resolve(request.get("file").asText()));
        for (Way way : Way.values()) {
          if (request.get("path").asText().endsWith("/ingest")) {
            planAgentsSdk(Seen.JSON.readTree(body), way);
          } else if (request.get("path").asText().endsWith("/traces")) {
            planOtlp(
                Seen.parse(
                    Encoding.ofContentType(request.get("content_type").asText())
                        .decode(Slice.of(body), Signal.TRACES.request())),
                way);
          }
        }
      }
    }
    var webhook = new Provider();
    String settings =
        """
        exporters:
          sessions: {}
          file/as-sent: {path: '${env:DIR}/as-sent.jsonl'}
          file/normalized: {path: '${env:DIR}/normalized.jsonl', normalize: true}
          parquet: {path: '${env:DIR}/lake', interval: 10ms}
        routes: [{%s, to: [sessions, file/as-sent, file/normalized, parquet]}]
        alerts: [{name: all, when: 'true', webhook: {url: '%s'}}]
        """
            .formatted(
                privacy.replace("KEYS", Seen.JSON.valueToTree(markedKeys).toString()),
                webhook.url());
    try (webhook;
        var gateway = new TestGateway(folder, settings)) {
      send(gateway, early);
      gateway.close();
      gateway.start();
      send(gateway, late);

      for (String file : List.of("as-sent.jsonl", "normalized.jsonl")) {
        String text = Files.readString(folder.resolve(file));
        assertThat(leaks(text)).as(file).isEmpty();
        assertThat(text.split("turngate.late", -1).length).isGreaterThan(500);
      }
      for (String table : List.of("turns", "steps")) {
        assertThat(
                DuckDb.query(
                    folder.resolve("lake"),
                    "SELECT count(*) > 40, count(*) FILTER (contains(%s::TEXT, 'zqxm')) FROM %1$s"
                        .formatted(table)))
            .as(table)
            .containsExactly("true 0");
      }
      assertThat(webhook.calls)
          .isNotEmpty()
          .allSatisfy(call -> assertThat(leaks(call.body().text())).isEmpty());
      List<JsonNode> sessions = gateway.client().all(SESSIONS);
      assertThat(sessions).hasSizeGreaterThan(40);
      for (JsonNode each : sessions) {
        assertThat(
                leaks(
                    each
                        + new String(
                            gateway
                                .client()
                                .get(Client.session(each.get("id").asText()) + "/otlp")
                                .body(),
                            UTF_8)))
            .isEmpty();
      }
      assertThat(gateway.client().json("/v1/dashboard/search?q=" + MARKER).get("data")).isEmpty();
    }
  }

  private static void send(TestGateway gateway, List<Sent> requests) {
    requests.forEach(
        request ->
            assertThat(
                    gateway
                        .client()
                        .post(request.path(), request.type(), request.body().plain().copy())
                        .statusCode())
                .isEqualTo(200));
    gateway.drain();
  }

  private static List<String> leaks(String text) {
    return Pattern.compile("zqxm")
        .matcher(text)
        .results()
        .limit(3)
        .map(found -> text.substring(Math.max(0, found.start() - 200), found.end()))
        .toList();
  }

  private void planOtlp(ExportTraceServiceRequest sent, Way way) {
    var request = sent.toBuilder();
    Set<ByteString> padded = new HashSet<>();
    for (var resource : request.getResourceSpansBuilderList()) {
      resource.getResourceBuilder().getAttributesBuilderList().forEach(this::mark);
      for (var scope : resource.getScopeSpansBuilderList()) {
        for (Span.Builder span : scope.getSpansBuilderList()) {
          span.setTraceId(
              ByteString.copyFromUtf8(way.name().substring(0, 1))
                  .concat(span.getTraceId().substring(1)));
          span.getAttributesBuilderList().forEach(this::mark);
          span.getEventsBuilderList()
              .forEach(event -> event.getAttributesBuilderList().forEach(this::mark));
          if (way == Way.CHUNKS && padded.add(span.getTraceId())) {
            span.setUnknownFields(
                UnknownFieldSet.newBuilder()
                    .addField(
                        999,
                        UnknownFieldSet.Field.newBuilder()
                            .addLengthDelimited(ByteString.copyFrom(new byte[1 << 20]))
                            .build())
                    .build());
          }
        }
      }
    }
    Predicate<Span> isLate = span -> way == Way.LATE && !span.getParentSpanId().isEmpty();
    early.add(only(request.build(), isLate.negate()));
    late.add(only(request.build(), isLate));
  }

  private static Sent only(ExportTraceServiceRequest all, Predicate<Span> wanted) {
    var request = all.toBuilder();
    for (var resource : request.getResourceSpansBuilderList()) {
      for (var scope : resource.getScopeSpansBuilderList()) {
        List<Span> spans = scope.getSpansList().stream().filter(wanted).toList();
        scope.clearSpans().addAllSpans(spans);
      }
    }
    return new Sent("/v1/traces", Client.PROTO, Slice.of(request.build().toByteArray()));
  }

  private void planAgentsSdk(JsonNode body, Way way) {
    ObjectNode first = Seen.JSON.createObjectNode();
    ObjectNode second = Seen.JSON.createObjectNode();
    first.putArray("data");
    second.putArray("data");
    for (JsonNode each : body.get("data")) {
      var item = (ObjectNode) each;
      String id = item.has("trace_id") ? "trace_id" : "id";
      item.put(id, way + item.get(id).asText());
      Stream.of("group_id", "metadata")
          .filter(item::hasNonNull)
          .forEach(name -> item.set(name, mark(item.get(name))));
      (way == Way.LATE && item.hasNonNull("parent_id") ? second : first)
          .withArray("data")
          .add(item);
    }
    early.add(new Sent("/v1/traces/ingest", Client.JSON, Slice.of(first.toString())));
    late.add(new Sent("/v1/traces/ingest", Client.JSON, Slice.of(second.toString())));
  }

  private void mark(KeyValue.Builder attribute) {
    if (attribute.getValue().hasStringValue() && !TYPING.matcher(attribute.getKey()).matches()) {
      markedKeys.add(attribute.getKey());
      JsonNode value = Trees.parsed(TextNode.valueOf(attribute.getValue().getStringValue()));
      attribute.getValueBuilder().setStringValue(Trees.text(mark(value)));
    }
  }

  /** JSON stays JSON, so that the dialects can still read from it. */
  private JsonNode mark(JsonNode value) {
    if (value instanceof ObjectNode object) {
      object.properties().stream()
          .filter(member -> !member.getKey().matches("role|type"))
          .forEach(member -> member.setValue(mark(member.getValue())));
    } else if (value instanceof ArrayNode array) {
      IntStream.range(0, array.size()).forEach(i -> array.set(i, mark(array.get(i))));
    }
    return value.isTextual() ? TextNode.valueOf(value.textValue() + suffix) : value;
  }
}
