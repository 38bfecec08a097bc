package dev.turngate.privacy;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.attribute;
import static dev.turngate.testing.TestSpan.chat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceRequest;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Plants a marker in every text field of every recording, and looks for it wherever routes lead.
 */
class MarkerTest {
  private static final String ADDRESS = "zqxmarker@example.com";
  private static final String PROSE =
      "Please write to " + ADDRESS + " and tell them all about the order.";

  @TempDir Path folder;

  private static Message plant(Message message, UnaryOperator<String> marker) {
    Message.Builder copy = message.toBuilder();
    for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
      boolean absentChoice = field.getRealContainingOneof() != null && !message.hasField(field);
      if (field.getType() == FieldDescriptor.Type.STRING
          && !field.isRepeated()
          && !absentChoice
          && !field.getName().equals("key")) {
        copy.setField(field, marker.apply((String) message.getField(field)));
      } else if (field.getType() == FieldDescriptor.Type.MESSAGE && field.isRepeated()) {
        for (int i = 0; i < message.getRepeatedFieldCount(field); i++) {
          copy.setRepeatedField(
              field, i, plant((Message) message.getRepeatedField(field, i), marker));
        }
        if (field.getMessageType().equals(KeyValue.getDescriptor())) {
          var list = AnyValue.newBuilder();
          list.getArrayValueBuilder()
              .addValuesBuilder()
              .setBytesValue(ByteString.copyFromUtf8(PROSE));
          copy.addRepeatedField(
                  field, attribute(PROSE, "{\"a\": \"" + ADDRESS.replace("@", "\\u0040") + "\"}"))
              .addRepeatedField(field, attribute("unforeseen", list.build()));
        }
      } else if (field.getType() == FieldDescriptor.Type.MESSAGE && message.hasField(field)) {
        copy.setField(field, plant((Message) message.getField(field), marker));
      }
    }
    if (copy instanceof Span.Builder span) {
      span.addLinksBuilder().setTraceState(PROSE).addAttributes(attribute("note", PROSE));
      span.addEventsBuilder().setName(PROSE);
      span.getStatusBuilder().setMessage(PROSE);
    }
    return copy.build();
  }

  private static void sendAll(Client client, UnaryOperator<String> marker) throws IOException {
    for (Path recording : Client.recordings()) {
      for (JsonNode request :
          Seen.JSON.readTree(recording.resolve("case.json").toFile()).get("requests")) {
        String path = request.get("path").asText();
        byte[] body = Files.readAllBytes(recording.resolve(request.get("file").asText()));
        if (path.endsWith("/ingest")) {
          JsonNode items = Seen.JSON.readTree(body);
          items
              .findValues("span_data")
              .forEach(
                  data ->
                      data.properties().stream()
                          .filter(
                              each -> each.getValue().isTextual() && !each.getKey().equals("type"))
                          .forEach(
                              each ->
                                  each.setValue(
                                      TextNode.valueOf(marker.apply(each.getValue().asText())))));
          items
              .findValues("span_data")
              .forEach(data -> ((ObjectNode) data).put("unforeseen", PROSE));
          assertThat(client.post(path, Client.JSON, items.toString().getBytes(UTF_8)).statusCode())
              .isEqualTo(200);
        } else {
          Signal signal = path.endsWith("logs") ? Signal.LOGS : Signal.TRACES;
          ByteBuffer sent =
              Encoding.ofContentType(request.get("content_type").asText())
                  .decode(Slice.of(body), signal.request())
                  .buffer();
          Message parsed =
              signal == Signal.LOGS
                  ? ExportLogsServiceRequest.parseFrom(sent)
                  : ExportTraceServiceRequest.parseFrom(sent);
          assertThat(
                  client.post(path, Client.PROTO, plant(parsed, marker).toByteArray()).statusCode())
              .isEqualTo(200);
        }
      }
    }
  }

  /**
   * With {@code sparing}, short values stay as they are, so that spans keep their types and reach
   * the store.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "content: drop; false",
        "content: drop; true",
        "redact: {builtin: [emails]}; false",
        "redact: {builtin: [emails]}; true"
      })
  void noMarker_getsThrough(String privacy, boolean sparing) throws IOException {
    String settings =
        """
        exporters:
          sessions: {}
          file/clean: {path: '${env:DIR}/clean.jsonl', signals: [traces, logs], normalize: true}
          file/plain: {path: '${env:DIR}/plain.jsonl', signals: [traces, logs]}
        routes: [{to: [file/plain]}, {%s, to: [file/clean, sessions]}]
        """;
    try (var gateway = new TestGateway(folder, settings.formatted(privacy))) {
      Client client = gateway.client();
      sendAll(client, text -> sparing && text.length() < 45 ? text : text + " " + PROSE);
      gateway.drain();

      assertThat(Files.readAllLines(folder.resolve("plain.jsonl")))
          .allMatch(line -> line.contains("zqxmarker"))
          .hasSameSizeAs(Files.readAllLines(folder.resolve("clean.jsonl")));
      String clean = Files.readString(folder.resolve("clean.jsonl"));
      assertThat(leaks(clean)).isEmpty();
      assertThat(clean.contains("resourceLogs")).isTrue();
      List<JsonNode> sessions = client.all(SESSIONS);
      assertThat(sessions).hasSizeGreaterThan(sparing ? 20 : 0);
      for (JsonNode each : sessions) {
        String path = session(each.get("id").asText());
        assertThat(
                leaks(
                    List.of(
                            each,
                            client.all(path + "/turns"),
                            client.all(path + "/items"),
                            client.json(path + "/otlp"))
                        .toString()))
            .isEmpty();
      }
      assertThat(client.json("/v1/dashboard/search?q=zqxmarker").get("data")).isEmpty();
    }
  }

  private static List<String> leaks(String text) {
    String encoded = Base64.getEncoder().encodeToString(PROSE.getBytes(UTF_8));
    return Pattern.compile("zqxmarker|" + Pattern.quote(encoded))
        .matcher(text)
        .results()
        .limit(3)
        .map(found -> text.substring(Math.max(0, found.start() - 150), found.end()))
        .toList();
  }

  @Test
  void drop_keepsStructureTimingNamesAndUsage() throws IOException {
    try (var gateway =
        new TestGateway(
            folder,
            "exporters: {sessions: {}, file: {path: '${env:DIR}/plain.jsonl'}}\nroutes: [{to: [file]}, {content: drop, to: [sessions]}]")) {
      gateway.client().replay(Path.of("recordings/worked-example"));
      gateway.settle();
      gateway.client().awaitExported("file", 24);

      Map<Long, Seen> sent = Seen.byId(Seen.in(folder.resolve("plain.jsonl")));
      assertThat(gateway.client().spans("sess_123"))
          .hasSize(24)
          .allSatisfy(
              kept -> {
                Seen whole = sent.get(kept.id());
                assertThat(kept.span().toBuilder().clearAttributes().build())
                    .isEqualTo(whole.span().toBuilder().clearAttributes().build());
                whole
                    .attributes()
                    .forEach(
                        (key, value) -> {
                          if (key.matches("turngate.*|gen_ai.(usage.*|request.model|tool.name)")) {
                            assertThat(kept.attributes()).containsEntry(key, value);
                          }
                        });
                assertThat(kept.attributes().keySet())
                    .noneMatch(key -> key.matches(".*(messages|instructions|arguments|result)"));
              });
    }
  }

  @Test
  void hiddenKey_takesTheGatewaysCopiesWithIt() throws IOException {
    try (var gateway =
        new TestGateway(
            folder, "routes: [{redact: {keys: [conversation.id, user.id]}, to: [sessions]}]")) {
      gateway.store(
          agent(1, 0, "a").session("zqxmarker").with("user.id", "zqxmarker2"), chat(2, 1));
      String id = "sess_%032x".formatted(1);

      assertThat(
              gateway.client().json(session(id)).toString()
                  + gateway.client().json(session(id) + "/otlp"))
          .doesNotContain("zqx")
          .contains("[REDACTED]");
    }
  }
}
