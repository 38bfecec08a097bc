package dev.turngate.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Seen;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MaskerTest {
  private final Masker masker =
      new Masker(
          new Privacy(
              false,
              new TreeSet<>(),
              new TreeSet<>(Set.of("password", "*_token")),
              new TreeSet<>(Set.of("ORD-\\d+")),
              new TreeSet<>(Set.of(Secrets.values())),
              Long.MAX_VALUE,
              false));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      mail zoë.o'neil+x@mail.example.co.uk, or a@b.io.    | mail #, or #.
      key sk-proj-abcdefghijklmnop123 and task-abcdefghijklmnopq | key # and task-abcdefghijklmnopq
      Authorization: Bearer abcdefghijklmnop.qrs          | Authorization: #
      pay 4111 1111 1111 1111 or 3782-822463-10005        | pay # or #
      2026 4111 1111 1111 1111                            | 2026 #
      4111111111111112 0.4111111111111111 1800000000000   | 4111111111111112 0.4111111111111111 1800000000000
      call +44 20 7946 0958, +1 (415) 555-2671 or +4915112345679. | call #, # or #.
      (415) 555-2671, 415.555.2671, 1-800-555-0199         | #, #, #
      020 7946 0958, 030 12345678, 06 12 34 56 78          | #, #, #
      2026-03-02T09:00:00+01:00 192.168.100.200 4155552671 | 2026-03-02T09:00:00+01:00 192.168.100.200 4155552671
      1+2345678901 v1.234.567.8901 +1.5, 123-456-7890       | 1+2345678901 v1.234.567.8901 +1.5, 123-456-7890
      the shortest are +12345678 or 03 123456             | the shortest are # or #
      the shortest is 4222222222222                       | the shortest is #
      the shortest is Basic YWxhZGRpbjpvcGVu              | the shortest is #
      see ORD-17                                          | see #
      {"Password": {"a": [1]}, "n": 12345678901234567890} | {"Password":"#","n":12345678901234567890}
      {"card": 4111111111111111, "a\\u0040b.io": 1.50}     | {"card":"#","#":1.50}
      ["{\\"id_token\\": \\"x\\"}"]                           | ["{\\"id_token\\":\\"#\\"}"]
      { "untouched" : true }                              | { "untouched" : true }
      args {'password': 'it\\'s, {x', 'n': 1}              | args {'password': '#', 'n': 1}
      ["{\\"password\\": \\"a\\\\\\"b\\", \\"n\\": 1} cut sho      | ["{\\"password\\": \\"#\\", \\"n\\": 1} cut sho
      {"text": "cut\\nsk-abcdefghijklmnopqr                | {"text": "cut #
      ?to=a%40b.io                                        | ?to=#
      args {'ID_Token': 'x', 'n': 1}                      | args {'ID_Token': '#', 'n': 1}
      [{'to':'a@b.io','cc':"é@ü.de"}]@ x@ @y.io           | [{'to':#','cc':"#"}]@ x@ @y.io
      """)
  void masks(String text, String expected) {
    assertThat(masker.mask(text)).isEqualTo(expected.replace("#", Masker.MASK));
  }

  @Test
  void key_matchesARunOfDottedParts() {
    assertThat(
            Stream.of(
                    "password",
                    "tool.args.PASSWORD",
                    "password.0",
                    "passwords",
                    "gen_ai.usage.input_tokens")
                .map(masker::hides))
        .containsExactly(true, true, true, false, false);
  }

  @Property(tries = 300, seed = "5")
  void trim_staysWithinItsSize_onACharacterBoundary(@ForAll long seed) {
    var random = new Random(seed);
    String text =
        IntStream.range(0, random.nextInt(200))
            .mapToObj(i -> List.of("a", "é", "東", "🙏").get(random.nextInt(4)))
            .collect(Collectors.joining());
    int most = 64 + random.nextInt(200);
    String cut = Trim.to(most, text);

    assertThat(cut.getBytes(UTF_8).length).isLessThanOrEqualTo(most);
    String kept = cut.replaceFirst("…\\[cut \\d+ bytes]$", "");
    assertThat(text).startsWith(kept);
    assertThat(cut)
        .isEqualTo(
            text.getBytes(UTF_8).length <= most
                ? text
                : kept + Trim.mark(text.getBytes(UTF_8).length - kept.getBytes(UTF_8).length));
  }

  @Test
  void trim_leavesJsonValid() throws IOException {
    String cut =
        Trim.to(
            300,
            "[{\"role\":\"user\",\"content\":\"%1$s\"},{\"content\":\"%1$s\"}]"
                .formatted("x".repeat(5000)));

    assertThat(cut.getBytes(UTF_8).length).isLessThanOrEqualTo(300);
    assertThat(Seen.JSON.readTree(cut).at("/1/content").asText())
        .startsWith("xxx")
        .endsWith(" bytes]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sk-",
        "pk_",
        "rk_",
        "tg_",
        "hf_",
        "gsk_",
        "npm_",
        "ghp_",
        "github_pat_",
        "lsv2_",
        "glc_",
        "glsa_",
        "xai-",
        "glpat-",
        "pplx-",
        "xoxb-",
        "AIza",
        "eyJhbGciOiJ9.eyJzdWIiOiJ9.",
        "bearer ",
        "Bearer ",
        "bEARER ",
        "BEARER ",
        "Basic "
      })
  void everyKindOfKey_isMaskedWhereAWordBegins(String start) {
    String key = start + "A".repeat(35);

    assertThat(Secrets.API_KEYS.mask(key + ", é" + key + ", 1" + key))
        .isEqualTo("[REDACTED], é[REDACTED], 1" + key);
  }

  @ParameterizedTest
  @ValueSource(strings = {"AKIA", "ASIA", "sk-"})
  void shortestKeys_areMasked(String start) {
    String key = start + "A".repeat(16);

    assertThat(Secrets.API_KEYS.mayBeIn(key)).isTrue();
    assertThat(Secrets.API_KEYS.mask(key)).isEqualTo("[REDACTED]");
  }
}
