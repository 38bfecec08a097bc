package dev.turngate.content;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.testing.TestSpan;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContentTest {
  private static Content of(String key, String value) {
    var content = new Content();
    content.add(
        new SpanView(
            Requests.items(
                    Slice.of(
                        TestSpan.request(TestSpan.span(1, 0, "s").with(key, value)).toByteArray()))
                .get(0)),
        List.of());
    return content;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"answer\":\"No\",\"reason\":\"KEPT\"}",
        "{\"documents\":[\"a\"],\"instruction\":\"KEPT\"}",
        "{\"init_state\":\"KEPT\"}",
        "[{\"role\":\"assistant\",\"content\":\"[{\\\"type\\\":\\\"text\\\",\\\"text\\\":\\\"Name\\\",\\\"id\\\":\\\"KEPT\\\"}]\"}]",
        "Point(x='KEPT')"
      })
  void applicationsOwnStructures_areShownWhole(String output) {
    assertThat(of("output.value", output).output().toString()).contains("KEPT");
  }

  @Test
  void toolsOwnArguments_areShownWhole() {
    String arguments = "{\"args\":\"ls -la\",\"kwargs\":{\"cwd\":\"/\"}}";
    assertThat(of("input.value", arguments).arguments()).isEqualTo(arguments);
  }

  @Test
  void haystacksRepr_isAMessage() {
    String sent =
        "{\"messages\":[\"ChatMessage(_role=<ChatRole.USER: 'user'>, _content=[TextContent(text='When?')], _meta={})\"]}";
    assertThat(of("input.value", sent).question()).isEqualTo("When?");
  }
}
