package dev.turngate.price;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turngate.config.ConfigFile;
import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import dev.turngate.turn.CostSource;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Turn;
import dev.turngate.turn.Versions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What calls cost on default settings, and whose price counts. */
class CostTest {
  @TempDir Path folder;

  private static TestSpan call(String model) {
    return chat(2, 1).with("gen_ai.request.model", model).usage(100_000, 10_000);
  }

  private static Turn turn(String yaml, TestSpan... spans) {
    var dialects = new Dialects(Conventions.DEFAULTS);
    dialects.setPrices(ConfigFile.parse(yaml, Map.of()).prices());
    var versions = new Versions();
    List<Facts> read =
        Requests.items(Slice.of(TestSpan.request(spans).toByteArray())).stream()
            .map(item -> dialects.read(new SpanView(item)))
            .toList();
    FactsCodec.decode(FactsCodec.encode(read)).forEach(versions::offer);
    return new Turn(new TraceId(0, 1), versions);
  }

  private static Double cost(TestSpan... spans) {
    return turn("", spans).summary().cost().amount();
  }

  @ParameterizedTest
  @CsvSource({
    "gpt-4o, 0.35",
    "gpt-4o-2024-08-06, 0.35",
    "gpt-4o-2024-05-13, 0.65",
    "azure/gpt-4o-mini, 0.021",
    "gpt-35-turbo, 0.065",
    "openai:gpt-5, 0.225",
    "claude-sonnet-4-5-20250929, 0.45",
    "claude-sonnet-4-5@20250929, 0.45",
    "anthropic/claude-sonnet-4.5, 0.45",
    "claude-3-5-sonnet-v2@20241022, 0.45",
    "global.anthropic.claude-sonnet-4-5-20250929-v1:0, 0.45",
    "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0, 0.495",
    "us.anthropic.claude-sonnet-4-20250514-v1:0, 0.45",
    "models/gemini-2.5-flash, 0.055",
    "gemini-2.0-flash-001, 0.014",
    "mistral-small-latest, 0.021",
    "deepseek/deepseek-v4-pro, 0.1716",
    "xai/grok-4.7, 0.26",
    "gpt-4o-audio-preview,",
    "ft:gpt-4o:acme,",
    "ollama/deepseek-r1,",
    "gpt-7,"
  })
  void listPrice_isFoundUnderEachSpelling_andNeverGuessed(String model, Double dollars) {
    assertThat(cost(call(model))).isEqualTo(dollars);
  }

  @Test
  void longContext_tiers_andCaches_haveTheirOwnRates() {
    assertThat(cost(call("gemini-2.5-pro").usage(200_000, 1000))).isEqualTo(0.26);
    assertThat(cost(call("gemini-2.5-pro").usage(200_001, 1000))).isEqualTo(0.5150025);
    assertThat(
            cost(
                agent(1, 0, "a").usage(400_000, 1000),
                chat(2, 1).with("gen_ai.request.model", "gemini-2.5-pro")))
        .isEqualTo(0.51);
    assertThat(cost(call("gpt-5").with("openai.response.service_tier", "flex"))).isEqualTo(0.1125);
    assertThat(
            cost(
                call("gpt-5")
                    .with("openai.request.service_tier", "priority")
                    .with("openai.response.service_tier", "default")))
        .isEqualTo(0.225);
    assertThat(cost(call("gpt-4").with("openai.response.service_tier", "flex"))).isNull();
    TestSpan cached =
        call("claude-sonnet-4-6")
            .with("gen_ai.usage.cache_read.input_tokens", 50_000)
            .with("gen_ai.usage.cache_creation.input_tokens", 40_000);
    assertThat(cost(cached)).isEqualTo(0.345);
    assertThat(
            cost(cached.with("anthropic.usage.cache_creation.ephemeral_1h_input_tokens", 20_000)))
        .isEqualTo(0.39);
  }

  @Test
  void modelThatAnswered_isPriced() {
    assertThat(cost(call("gpt-4o").with("gen_ai.response.model", "gpt-4o-mini"))).isEqualTo(0.021);
    assertThat(cost(call("gpt-4o").with("gen_ai.response.model", "llama-local"))).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "prices: {gpt-4o: {input: 1, output: 1}} | true | 0.11 | CONFIGURED",
        "prices: {other: {input: 1, output: 1}} | true | 7 | REPORTED",
        "prices: {other: {input: 1, output: 1}} | false | 0.35 | LIST",
        "pricing: {currency: EUR} | true | |",
        "pricing: {currency: EUR} | false | |"
      })
  void ownPrice_thenReportedCost_thenList_inOneCurrency(
      String yaml, boolean reports, Double cost, CostSource source) {
    TestSpan call = call("gpt-4o").with("gen_ai.response.model", "gpt-4o-2024-08-06");
    Turn turn = turn(yaml, reports ? call.with("gen_ai.usage.cost", 7.0) : call);
    assertThat(turn.summary().cost().amount()).isEqualTo(cost);
    assertThat(turn.step(2).costSource()).isEqualTo(source);
  }

  @Test
  void priceFile_comesBeforeTheList_andReloads() throws Exception {
    Path file = folder.resolve("prices.json");
    String prices =
        """
        {"sample_spec": {"mode": "one of chat, embedding"},
         "gemini/gemini-2.5-pro": {"input_cost_per_token": %s, "output_cost_per_token": 0,
           "input_cost_per_token_above_200k_tokens": 1, "output_cost_per_token_above_200k_tokens": 1}}""";
    Files.writeString(file, prices.formatted("1e-5"));
    String yaml = "pricing: {file: '${env:DIR}/prices.json'}";
    try (var gateway = new TestGateway(folder, yaml)) {
      gateway.store(agent(1, 0, "a").session("before"), call("gemini-2.5-pro"));
      Files.writeString(file, prices.formatted("2e-5"));
      gateway.reload(yaml);
      gateway.store(agent(1, 0, "a").session("after").trace(2), call("gemini-2.5-pro").trace(2));
      assertThat(gateway.client().json(Client.session("before")).at("/turngate/cost").asDouble())
          .isEqualTo(1);
      assertThat(gateway.client().json(Client.session("after")).at("/turngate/cost").asDouble())
          .isEqualTo(2);

      Files.writeString(file, prices.formatted("\"cheap\""));
      assertThatThrownBy(() -> gateway.reload(yaml))
          .hasMessageContaining("input_cost_per_token of gemini/gemini-2.5-pro is not a price");
    }
  }
}
