package dev.turngate.content;

import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMultiset;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestSpan;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.Map;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PromptTest {
  private static Item item(TestSpan span) {
    return Requests.items(Slice.of(TestSpan.request(span).toByteArray())).get(0);
  }

  private static Seen shortened(TestSpan first, TestSpan second) {
    var prompt =
        new Prompt(item(second), new Prompt(item(first), ImmutableMultiset.of()).digests());
    var request = new RequestWriter();
    request.add(prompt.withoutRepeats(), prompt::writeOmissions);
    return Seen.in(request.finish().view()).get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      [{"a":1}]                              | [{"a":1},{"b":"é"}]                              | [{"b":"é"}]                   | 1
      [{"a":"é"}, {"b":2}]                   | [ {"a":"é"} , {"c":3}, {"b":2} ]                 | [ {"c":3}]                    | 2
      [{"a":1},{"b":2}]                      | [{"a":1},{"b":2}]                                | []                            | 2
      [{"a":1}]                              | [{"a":1},{"b":2},{"a":1}]                        | [{"b":2},{"a":1}]             | 1
      {"messages":[[{"a":1}]]}               | {"messages":[[{"a":1},{"b":2}]],"n":1}           | {"messages":[[{"b":2}]],"n":1} | 1
      [["user","hi"]]                        | [["user","hi"],["ai","yes"]]                     | [["ai","yes"]]                | 1
      {"system":"be kind","messages":[]}     | {"messages":[{"a":1}],"system":"be kind"}        | {"messages":[{"a":1}]}        | 0
      {"config":{"system_instruction":"x"}}  | {"config":{"system_instruction":"x","top_k":1}}  | {"config":{"top_k":1}}        | 0
      [{"a":1}]                              | [{"a":1},{"b":"cut sh                            | [{"a":1},{"b":"cut sh         | 0
      the same words                         | the same words                                   | the same words                | 0
      """)
  void json_losesWhatTheEarlierCallHad(String first, String second, String left, long omitted) {
    Seen span =
        shortened(chat(1, 0).with("input.value", first), chat(2, 0).with("input.value", second));

    assertThat(span.attributes())
        .containsEntry("input.value", left)
        .containsEntry("turngate.history.omitted_messages", omitted);
  }

  @Test
  void flattenedMessages_areNumberedAnew_andUsageAndOutputStay() {
    LongFunction<TestSpan> call =
        id ->
            chat(id, 0)
                .usage(5, 1)
                .with("gen_ai.system_instructions", "be kind")
                .with("gen_ai.completion", "yes")
                .with("gen_ai.prompt.0.role", "user")
                .with("gen_ai.prompt.0.content", "hi");

    assertThat(
            shortened(
                    call.apply(1),
                    call.apply(2)
                        .with("gen_ai.prompt.1.role", "user")
                        .with("gen_ai.prompt.1.content", "more"))
                .attributes())
        .isEqualTo(
            Map.of(
                "gen_ai.operation.name",
                "chat",
                "gen_ai.usage.input_tokens",
                5L,
                "gen_ai.usage.output_tokens",
                1L,
                "gen_ai.completion",
                "yes",
                "gen_ai.prompt.0.role",
                "user",
                "gen_ai.prompt.0.content",
                "more",
                "turngate.history.omitted_messages",
                1L,
                "turngate.history.omitted_instructions",
                true));
  }

  @Test
  void messageEvents_areLeftOutToo() {
    Seen span =
        shortened(
            chat(1, 0).event("gen_ai.user.message", "content", "hi"),
            chat(2, 0)
                .event("gen_ai.user.message", "content", "hi")
                .event("gen_ai.tool.message", "content", "42")
                .event("gen_ai.choice", "message", "yes"));

    assertThat(span.span().getEventsList())
        .extracting(Span.Event::getName)
        .containsExactly("gen_ai.tool.message", "gen_ai.choice");
  }
}
