package dev.turngate.store;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.tool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cluster profile runs this on PostgreSQL too, which must give the same answers. */
class FindingTest {
  private static final List<String> TEXTS =
      List.of(
          "東京の天気",
          "京都の東口",
          "カードを作る",
          "カートに入れる",
          "パスワードを忘れた",
          "パスとスワイプとキーワード",
          "환불을 요청",
          "결제API오류",
          "Hauptstraße 5, Straße",
          "pay now",
          "the payment failed twice",
          "failed, the payment",
          "ｶﾀﾛｸﾞ ＡＢＣ",
          "cafe\u0301 ΟΔΌΣ Ärger",
          "สวัสดีครับ",
          "see order-17 and span 0000000000000007",
          "done ✅",
          "cancelling cities",
          "किताब पढ़ो");
  private static final String ARGUMENTS = "gen_ai.tool.call.arguments";
  private static TestGateway gateway;

  @BeforeAll
  static void fill(@TempDir Path folder) throws IOException {
    gateway = new TestGateway(folder, "");
    var spans = new ArrayList<TestSpan>();
    for (int i = 0; i < TEXTS.size(); i++) {
      spans.add(
          agent(100 + i, 0, "talker").trace(100 + i).session("t" + i).said(TEXTS.get(i), "ok"));
    }
    spans.addAll(
        List.of(
            agent(1, 0, "Billing Desk")
                .with("gen_ai.agent.id", "asst_1")
                .session("order-17")
                .said("Bill me", "Billed"),
            tool(2, 1, "read_file").with(ARGUMENTS, "{\"path\": \"notes.txt\"}"),
            tool(3, 1, "read_file")
                .with(
                    ARGUMENTS,
                    "{\"path\": \"src/Config.yaml\", \"city\": \"\\u5927\\u962a\\nharbour\"}"),
            agent(4, 1, "scout"),
            tool(7, 4, "charge")
                .with("mcp.method.name", "tools/call")
                .with("mcp.server.name", "bank")
                .failed("ECONNRESET from upstream"),
            agent(10, 0, "scout").trace(2).session("long").said("invoice one", "ok"),
            tool(11, 10, "charge").trace(2),
            chat(12, 10).trace(2).with("gen_ai.request.model", "small").failed("overloaded"),
            chat(13, 10).trace(2).with("gen_ai.request.model", "large"),
            agent(20, 0, "scout").trace(3).session("long").said("weather", "ok"),
            agent(30, 0, "scout").trace(4).session("long").said("invoice two", "ok")));
    gateway.store(spans.toArray(TestSpan[]::new));
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  private static JsonNode search(String query) {
    return gateway.client().json("/v1/dashboard/search?" + query).get("data");
  }

  private static String sessions(JsonNode matches) {
    return matches
        .valueStream()
        .map(
            match ->
                match.at("/session/id").asText()
                    + (match.hasNonNull("span_id")
                        ? "@" + Long.parseLong(match.get("span_id").asText(), 16)
                        : ""))
        .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          東京 | t0
          京 | t1 t0
          カード | t2
          パスワード | t4
          환불 | t6
          오류 api | t7
          strasse | t8
          pay | t11 t10 t9
          paying | t9
          "pay" | t9
          payment failed | t11 t10
          "payment failed" | t10
          “payment failed” | t10
          "payment fai | t10
          "payment fai" |
          "twice ok" |
          ??? |
          カタログ abc | t12
          café οδος ärger | t13
          สวัส | t14
          วัดส |
          ✅ | t16
          cancelled city | t17
          किताब | t18
          econnreset | order-17@7
          config.yaml | order-17@3
          read_file config | order-17@3
          read_file | order-17@2
          大阪 harbour | order-17@3
          order-17 | order-17 t15
          0000000000000007 | order-17@7 t15
          """)
  void words_findTheirTurnAndStep(String typed, String expected) {
    assertThat(sessions(search("q=" + Client.escape(typed))))
        .isEqualTo(Objects.toString(expected, ""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          agent=billing%20desk | order-17
          agent=ASST_1 | order-17
          agent=scout | long order-17
          root_agent=scout | long
          root_agent=asst_1&status=closed | order-17
          tool=charge | long@11 order-17@7
          tool=charge&failed_call=true | order-17@7
          tool=read_file&failed_call=true |
          mcp_server=* | order-17@7
          failed_call=true | long@12 order-17@7
          model=*&failed_call=true | long@12
          model=large&failed_call=true |
          """)
  void filters_findTheirTurnAndStep(String query, String expected) {
    assertThat(sessions(search(query))).isEqualTo(Objects.toString(expected, ""));
  }

  @Test
  void exactId_comesFirst_andOnlyOnce() {
    JsonNode first = gateway.client().json("/v1/dashboard/search?limit=1&q=order-17");

    assertThat(sessions(first.get("data"))).isEqualTo("order-17");
    assertThat(sessions(search("q=order-17&after=" + first.get("next").asText()))).isEqualTo("t15");
  }

  @Test
  void everyMatchingTurn_isCountedAndListed() {
    assertThat(search("q=invoice").at("/0/matching_turns").asInt()).isEqualTo(2);
    assertThat(
            gateway
                .client()
                .json(Client.session("long") + "/matches?q=invoice")
                .findValuesAsText("turn_id"))
        .containsExactly("turn_%032x".formatted(4), "turn_%032x".formatted(2));
  }

  @Test
  void lateSpans_keepTheArgumentsThatWereIndexed_andMoveTheStart(@TempDir Path folder)
      throws IOException {
    try (var own = new TestGateway(folder, "")) {
      own.store(tool(500, 1, "grep").session("s").with(ARGUMENTS, "needle"));
      own.store(agent(1, 0, "a").session("s"), tool(501, 1, "grep").with(ARGUMENTS, "thread"));
      own.store(
          tool(500, 1, "grep").during(500, 2000).session("s").with(ARGUMENTS, "needle and pin"));
      Function<String, String> found =
          query -> sessions(own.client().json("/v1/dashboard/search?" + query).get("data"));
      long start = (TestSpan.EPOCH_SECONDS + 1) * 1000;

      assertThat(
              Stream.of(
                      "q=pin",
                      "q=thread",
                      "from_ms=" + start + "&until_ms=" + (start + 1),
                      "from_ms=" + (start + 1))
                  .map(found))
          .containsExactly("s@500", "s@501", "s", "");
    }
  }

  @Test
  void oddTexts_areIndexed_andErrorsLeadToWhereTheyArose(@TempDir Path folder) throws IOException {
    String nested = "x";
    for (int i = 0; i < 12; i++) {
      nested = "[".repeat(900) + TextNode.valueOf(nested) + "]".repeat(900);
    }
    try (var own = new TestGateway(folder, "")) {
      own.store(
          agent(1, 0, "a")
              .session("s")
              .with("user.id", "u")
              .said("hi", "{\"a\":\"\\u5927\\u962a\"}")
              .failed("quota gone"),
          tool(2, 1, "fetch").failed("quota gone"),
          tool(3, 1, "deploy").failed("quota gone"),
          tool(4, 1, "deep").with(ARGUMENTS, "[\"core\"," + nested + "]"));
      String many =
          IntStream.range(0, 200).mapToObj(i -> i + "-1").collect(Collectors.joining("+"));

      assertThat(
              Stream.of(
                      "core",
                      Client.escape("大阪"),
                      "quota",
                      "deploy+quota",
                      many + "&metadata%5Buser.id%5D=u")
                  .map(q -> sessions(own.client().json("/v1/dashboard/search?q=" + q).get("data"))))
          .containsExactly("s@4", "s", "s@2", "s@3", "");
      assertThat(own.client().get("/v1/dashboard/search?q=" + "a".repeat(1501)).statusCode())
          .isEqualTo(400);
    }
  }

  @Test
  void turnOfManyCalls_isFoundByItsLastOne(@TempDir Path folder) throws IOException {
    try (var own = new TestGateway(folder, "")) {
      var spans = new ArrayList<>(List.of(agent(1, 0, "a").session("s")));
      for (int id = 2; id <= 6000; id++) {
        spans.add(
            tool(id, 1, "read_file")
                .with(
                    ARGUMENTS,
                    "{\"path\": \"src/module"
                        + id
                        + ".py\", \"why\": \"Reading the remaining modules to check their imports and exported names\"}"));
      }
      own.store(spans.toArray(TestSpan[]::new));

      assertThat(sessions(own.client().json("/v1/dashboard/search?q=module5999").get("data")))
          .isEqualTo("s@5999");
      // Thousands of words begin with this, and none is just this.
      assertThat(sessions(own.client().json("/v1/dashboard/search?q=modu").get("data")))
          .isEqualTo("s@2");
    }
  }
}
