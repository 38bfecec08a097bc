package dev.turngate.store;

import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Trees;
import dev.turngate.load.LongSessions;
import dev.turngate.otlp.Slice;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.Servers;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.Step;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A history that every call repeats is stored once, and can leave once. */
class HistoryTest {
  @TempDir Path folder;

  /**
   * Sends a long session turn by turn, notes each span's digest, and returns the size of the
   * requests.
   */
  private static long sendSession(
      TestGateway gateway, UnaryOperator<Span> form, Map<Long, Integer> digests) {
    var workload = new LongSessions(new SplittableRandom(1));
    long bytes = 0;
    for (int call = 0; call < LongSessions.TURNS * LongSessions.CALLS_PER_TURN; call++) {
      var request = Seen.parse(workload.next()).toBuilder();
      var scope = request.getResourceSpansBuilder(0).getScopeSpansBuilder(0);
      for (int i = 0; i < scope.getSpansCount(); i++) {
        scope.setSpans(i, form.apply(scope.getSpans(i)));
        digests.put(
            new Seen(scope.getSpans(i)).id(), Slice.of(scope.getSpans(i).toByteArray()).crc32c());
      }
      byte[] body = request.build().toByteArray();
      assertThat(gateway.client().post("/v1/traces", Client.PROTO, body).statusCode())
          .isEqualTo(200);
      bytes += body.length;
      if (workload.isBetweenTurns()) {
        gateway.drain();
      }
    }
    return bytes;
  }

  /** Moves a call's messages into OpenInference's flattened attributes. */
  private static Span flattened(Span span) {
    var changed = span.toBuilder().clearAttributes();
    for (KeyValue attribute : span.getAttributesList()) {
      if (!attribute.getKey().equals("gen_ai.input.messages")) {
        changed.addAttributes(attribute);
        continue;
      }
      JsonNode messages = Trees.parsed(TextNode.valueOf(attribute.getValue().getStringValue()));
      for (int i = 0; i < messages.size(); i++) {
        changed.addAttributes(
            TestSpan.attribute(
                "llm.input_messages." + i + ".message.role", messages.get(i).get("role").asText()));
        changed.addAttributes(
            TestSpan.attribute(
                "llm.input_messages." + i + ".message.content",
                messages.get(i).at("/parts/0/content").asText()));
      }
    }
    return changed.build();
  }

  private static Map<Long, Integer> storedDigests(TestGateway gateway, Path folder)
      throws Exception {
    Map<Long, Integer> digests = new HashMap<>();
    var all = new Page.Query(100, true, null);
    try (var store =
            new SessionStore(
                folder.resolve("data/sessions.db"), gateway.postgres(), gateway.clock);
        var reader = store.reader("default")) {
      for (StoredSession session : reader.sessions().list(null, Map.of(), all).rows()) {
        for (StoredTurn turn : reader.turns(session.id()).list(all).rows()) {
          StoredSpans spans = reader.spans(turn);
          for (Step step : spans.inStoredOrder()) {
            digests.put(step.id(), spans.span(step).without(Enrichment.PREFIX).bytes().crc32c());
          }
        }
      }
    }
    return digests;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void longSession_takesAHundredthInTheStore_andATwentiethOnItsWayOut(boolean flatten)
      throws Exception {
    try (var gateway =
        new TestGateway(
            folder,
            "exporters: {sessions: {}, file: {path: '${env:DIR}/out.jsonl'}}\nroutes: [{to: [sessions]}, {to: [file], history: new}]")) {
      Map<Long, Integer> sent = new HashMap<>();
      long bytes = sendSession(gateway, flatten ? HistoryTest::flattened : span -> span, sent);
      gateway.close();

      assertThat(bytes).isGreaterThan(100_000_000);
      assertThat(
              Servers.STORE_IS_POSTGRES
                  ? gateway.number("SELECT pg_total_relation_size('chunks')")
                  : Files.size(folder.resolve("data/sessions.db")))
          .isLessThan(bytes / 100);
      assertThat(storedDigests(gateway, folder)).isEqualTo(sent);
      assertThat(Files.size(folder.resolve("out.jsonl"))).isLessThan(bytes / 20);
      assertThat(Seen.in(folder.resolve("out.jsonl")))
          .hasSameSizeAs(sent.keySet())
          .anyMatch(span -> Long.valueOf(501).equals(span.get("history.omitted_messages")));
    }
  }

  private static String noise(int seed, int bytes) {
    byte[] noise = new byte[bytes];
    new Random(seed).nextBytes(noise);
    return Base64.getEncoder().encodeToString(noise);
  }

  @Test
  void repeatedImages_areStoredOnce_andOutlastTheTurnThatFirstHadThem() throws Exception {
    try (var gateway =
        new TestGateway(folder, "exporters: {sessions: {retention: {max_age: 30d}}}")) {
      String own = noise(0, 300_000);
      String images = noise(1, 300_000) + noise(2, 300_000);
      gateway.store(chat(1, 0).session("s").with("own", own).with("images", images));
      gateway.pass(Duration.ofDays(20));
      for (int trace = 2; trace <= 6; trace++) {
        gateway.store(chat(trace, 0).trace(trace).session("s").with("images", trace + images));
      }
      String stored = "SELECT sum(length(body)) FROM chunks";
      assertThat(gateway.number(stored)).isBetween(900_000L, 1_250_000L);

      gateway.pass(Duration.ofDays(11));
      Client.eventually(
          () -> assertThat(gateway.number("SELECT count(*) FROM turns")).isEqualTo(5));
      assertThat(gateway.client().spans("s"))
          .hasSize(5)
          .allMatch(span -> span.attributes().get("images").equals(span.id() + images));

      gateway.client().call("DELETE", Client.session("s"));
      assertThat(
              gateway.number(
                  "SELECT (SELECT count(*) FROM chunks) + (SELECT count(*) FROM chunk_sources)"))
          .isZero();
    }
  }

  @Test
  void anyEdits_readBackByteForByte() throws Exception {
    var random = new Random(7);
    try (var gateway = new TestGateway(folder, "")) {
      Map<Long, Integer> sent = new HashMap<>();
      var text = new StringBuilder(noise(0, 40_000));
      for (int id = 1; id <= 700; id++) {
        int at = random.nextInt(text.length() - 2000);
        switch (random.nextInt(text.length() > 60_000 ? 2 : 4)) {
          case 0 -> text.delete(at, at + random.nextInt(1000));
          case 1 -> text.setCharAt(at, '!');
          case 2 -> text.insert(at, noise(id, random.nextInt(900)));
          default ->
              text.insert(
                  random.nextInt(text.length()),
                  text.substring(at, at + 500) + "x".repeat(random.nextInt(600)));
        }
        TestSpan span = chat(id, 0).trace(1 + id / 100).session("s").with("text", text.toString());
        sent.put((long) id, Slice.of(span.proto().build().toByteArray()).crc32c());
        gateway.client().send(span);
        if (random.nextInt(60) == 0) {
          gateway.settle();
        }
      }
      gateway.settle();

      assertThat(storedDigests(gateway, folder)).isEqualTo(sent);
    }
  }
}
