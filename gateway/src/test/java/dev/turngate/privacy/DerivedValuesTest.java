package dev.turngate.privacy;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.session;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.span;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DerivedValuesTest {
  @TempDir Path folder;

  private static String settings(String privacy) {
    return "exporters: {sessions: {}, file: {path: '${env:DIR}/out.jsonl', normalize: true}}\nroutes: [{%s, to: [file, sessions]}]"
        .formatted(privacy);
  }

  private Map<Long, Seen> written() throws IOException {
    return Seen.byId(Seen.in(folder.resolve("out.jsonl")));
  }

  @Test
  void valuesThatAreNotHidden_stillReachLateSpansAndLaterChunks() throws IOException {
    try (var gateway = new TestGateway(folder, settings("redact: {keys: [password]}"))) {
      gateway.play(
          agent(1, 0, "lead").session("s").with("password", "p"),
          chat(2, 1).with("big", "x".repeat(1 << 20)),
          chat(3, 1).usage(5, 1));
      gateway.client().send(chat(4, 1).usage(7, 1));
      gateway.drain();
      assertThat(written().values())
          .hasSize(4)
          .allSatisfy(
              span ->
                  assertThat(span.attributes())
                      .containsEntry("turngate.session.id", "s")
                      .containsEntry("gen_ai.conversation.id", "s")
                      .containsEntry("turngate.agent.name", "lead"));
      assertThat(gateway.client().json(session("s")).at("/usage/total_tokens").asInt())
          .isEqualTo(14);
    }
  }

  @Test
  void memberOfJson_thatASessionWasReadFrom_isHiddenEverywhere() throws IOException {
    try (var gateway = new TestGateway(folder, settings("redact: {keys: [thread_id]}"))) {
      gateway.play(
          agent(1, 0, "a")
              .with("metadata", "{\"thread_id\": \"zqx\", \"plan\": \"pro\"}")
              .with("openinference.span.kind", "AGENT"));
      gateway.client().send(chat(2, 1));
      gateway.drain();
      assertThat(Files.readString(folder.resolve("out.jsonl")) + gateway.client().all(SESSIONS))
          .doesNotContain("zqx");
      assertThat(gateway.client().all(SESSIONS).get(0).at("/metadata/plan").asText())
          .isEqualTo("pro");
    }
  }

  /** The gateway cuts long facts at 512 characters, and half an address matches no pattern. */
  @Test
  void secretAtTheCutOfALongFact_isNotLeftInPart() throws IOException {
    try (var gateway = new TestGateway(folder, settings("redact: {builtin: [emails]}"))) {
      String text = "x ".repeat(250) + "zqxmarker@example.com and more";
      gateway.store(agent(1, 0, "a").session("s").with("user.id", text).failed(text));
      assertThat(gateway.client().json(session("s")).toString())
          .contains("x x x")
          .doesNotContain("zqx");
    }
  }

  @Test
  void backlogFromBeforeTheKeyWasHidden_revealsNothing() throws Exception {
    try (var provider = new Provider();
        var gateway =
            new TestGateway(
                folder, "exporters: {otlp_http: {endpoint: '%s'}}".formatted(provider.url()))) {
      gateway.play(agent(1, 0, "a").session("zqx"));
      gateway.client().awaitExported("otlp_http", 1);
      provider.script = call -> Provider.Reply.of(call.headers().containsKey("x-new") ? 200 : 429);
      gateway.play(chat(2, 1));
      gateway.reload(
          "exporters: {otlp_http: {endpoint: '%s', normalize: true, headers: {x-new: 'yes'}}}\nroutes: [{redact: {keys: [gen_ai.conversation.id]}, to: [otlp_http]}]"
              .formatted(provider.url()));
      gateway.client().awaitExported("otlp_http", 2);
      assertThat(provider.spans().get(1).attributes().toString()).doesNotContain("zqx");
    }
  }

  @Test
  void keyThatNamesTokenCounts_hidesTheirSums_butOneThatNamesAResponseDoesNot() throws IOException {
    try (var gateway =
        new TestGateway(
            folder, settings("redact: {keys: [gen_ai.usage, gcp.vertex.agent.llm_response]}"))) {
      gateway
          .client()
          .send(
              agent(1, 0, "a").session("counts"),
              chat(2, 1).usage(31337, 0),
              agent(3, 0, "a").trace(2).session("response"),
              span(4, 3, "call_llm")
                  .trace(2)
                  .with(
                      "gcp.vertex.agent.llm_response",
                      "{\"usageMetadata\": {\"promptTokenCount\": 7, \"candidatesTokenCount\": 2}}"));
      gateway.drain();
      assertThat(Files.readString(folder.resolve("out.jsonl")) + gateway.client().all(SESSIONS))
          .doesNotContain("31337");
      assertThat(gateway.client().json(session("response")).at("/usage/total_tokens").asInt())
          .isEqualTo(9);
    }
  }

  @Test
  void keyThatNamesAMemberWithTokenCounts_hidesTheirSums() throws IOException {
    try (var gateway =
        new TestGateway(folder, settings("redact: {keys: [input_tokens, output_tokens]}"))) {
      gateway.store(
          agent(1, 0, "a").session("s"),
          span(2, 1, "call")
              .with("mlflow.spanType", "\"CHAT_MODEL\"")
              .with("mlflow.chat.tokenUsage", "{\"input_tokens\": 31337, \"output_tokens\": 0}"));
      gateway.drain();
      assertThat(Files.readString(folder.resolve("out.jsonl")) + gateway.client().all(SESSIONS))
          .doesNotContain("31337");
    }
  }

  @Test
  void countsThatAreHiddenInOneSdk_stayOutOfALateAgentsTotal() throws IOException {
    try (var gateway = new TestGateway(folder, settings("redact: {keys: [llm.token_count]}"))) {
      gateway.play(
          chat(2, 1).usage(0, 0).during(0, 1),
          span(3, 1, "llm")
              .scope("other")
              .during(2, 3)
              .with("openinference.span.kind", "LLM")
              .with("llm.token_count.prompt", 31337));
      gateway.clock.advance(java.time.Duration.ofMinutes(6));
      gateway.client().awaitExported("file", 2);
      gateway.play(agent(1, 0, "a").during(0, 4));
      gateway.drain();
      assertThat(written()).hasSize(3);
      assertThat(Files.readString(folder.resolve("out.jsonl")) + gateway.client().all(SESSIONS))
          .doesNotContain("31337");
    }
  }

  @Test
  void backlogThatARemovedConventionRead_revealsNothing() throws Exception {
    try (var provider = new Provider();
        var gateway =
            new TestGateway(
                folder,
                "conventions: {session_keys: [customer]}\nexporters: {otlp_http: {endpoint: '%s'}}"
                    .formatted(provider.url()))) {
      provider.script = call -> Provider.Reply.of(call.headers().containsKey("x-new") ? 200 : 429);
      gateway.play(agent(1, 0, "a").with("customer", "zqx"));
      gateway.reload(
          "exporters: {otlp_http: {endpoint: '%s', headers: {x-new: 'yes'}}}\nroutes: [{redact: {keys: [customer]}, to: [otlp_http]}]"
              .formatted(provider.url()));
      gateway.client().awaitExported("otlp_http", 1);
      assertThat(provider.spans().get(0).attributes().toString()).doesNotContain("zqx");
    }
  }
}
