package dev.turngate.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.turngate.search.Query;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class CompletionsTest {
  private static List<String> complete(String prefix, NavigableSet<String> index)
      throws SQLException {
    return Completions.of(
        prefix, (from, to) -> Iterables.getFirst(index.subSet(from, true, to, true), null));
  }

  @Test
  void wordsAreNamedAndIdsStayUnderShortPrefixes() throws SQLException {
    var index =
        new TreeSet<>(List.of("fabric", "facade", "face", "facba1", "facbc2", "facf3", "fad"));
    assertThat(complete("fac*", index)).containsExactly("fac", "facade", "face", "facb*", "facf*");
  }

  @Test
  void completionsMatchExactlyTheTermsThatThePrefixDoes() throws SQLException {
    var random = new Random(1);
    var letters = List.of("a", "b", "c", "0", "9", "é", "𐐨");
    for (int round = 0; round < 200; round++) {
      var index = new TreeSet<String>();
      while (index.size() < 10 * round) {
        index.add(
            random
                .ints(1 + random.nextInt(7), 0, letters.size())
                .mapToObj(letters::get)
                .collect(Collectors.joining()));
      }
      List<String> terms = complete("ab*", index);
      var query = Query.ALL.andAny(terms);
      assertThat(index.stream().filter(term -> query.isMetBy(" " + term)).toList())
          .isEqualTo(index.stream().filter(term -> term.startsWith("ab")).toList());
      assertThat(terms).allMatch(StandardCharsets.UTF_8.newEncoder()::canEncode);
    }
  }
}
