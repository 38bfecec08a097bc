package dev.turngate.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LiteralsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'a': [1, None, True], 'b': "it's"}|{"a":[1,null,true],"b":"it's"}
      Text(role=<Role.USER: 'user'>, parts=('\\xe9\\n',))|{"__class__":"Text","role":"user","parts":["é\\n"]}
      content='x' at=datetime.timezone.utc|{"content":"x","at":null}
      [{"role":"user","content":"Why \\u00e|[{"role":"user","content":"Why "}]
      [urgent] call me|``
      {'a': 1} and more|``
      Hello (world)|``
      """)
  void reprsAndCutJson_areRead_andOrdinaryTextIsNot(String text, String json) {
    assertThat(Literals.parse(text).toString()).isEqualTo(json);
  }

  @Test
  void randomPieces_neitherThrowNorHang() {
    String[] pieces = {
      "[", "]", "{", "}", "(", ")", "'", "\"", "\\", "\\u", ",", ":", " ", "a=", "Ab(", "<", ">",
      "1", "None", "x.y", "\0"
    };
    var random = new Random(7);
    for (int i = 0; i < 20_000; i++) {
      JsonNode value =
          Literals.parse(
              random
                  .ints(12, 0, pieces.length)
                  .mapToObj(at -> pieces[at])
                  .collect(Collectors.joining()));
      assertThat(value.isContainerNode() || value.isMissingNode()).isTrue();
    }
    assertThat(Literals.parse("[".repeat(100_000)).isMissingNode()).isTrue();
  }
}
