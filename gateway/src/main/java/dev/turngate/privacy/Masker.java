package dev.turngate.privacy;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Iterables;
import dev.turngate.dialect.Glob;
import dev.turngate.otlp.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Masks text by pattern, and the values of named members in whatever JSON it holds. Any thread may
 * use it.
 */
final class Masker {
  static final String MASK = "[REDACTED]";

  /** How often JSON may be wrapped in a string in JSON. Below that it is read as loose text. */
  private static final int MAX_DEPTH = 6;

  /** Each level that is read before it is rewritten doubles the work on a secret inside it. */
  private static final int DEPTH_READ_FIRST = 2;

  private static final int MAX_REMEMBERED_CHARS = 64;

  /** A member's name in JSON that is cut short, escaped or amid prose, or in a Python dict. */
  private static final Pattern LOOSE_NAME =
      Pattern.compile("(\\\\{0,31}+[\"'])([^\"'\\\\]{1,128}+)\\1\\s{0,8}+:\\s{0,8}+");

  private static final Pattern ESCAPE =
      Pattern.compile("\\\\{1,32}+(?:u(\\p{XDigit}{4})|[nrt])|%40");

  private final List<Glob> keys;

  /** For each key, its longest run of plain letters. */
  private final List<String> keyWords;

  private final boolean namesUsage;

  /** Senders repeat a few names endlessly, and matching one takes far longer than looking it up. */
  private final LoadingCache<String, Boolean> hiddenNames =
      Caffeine.newBuilder()
          .maximumWeight(1 << 20)
          .<String, Boolean>weigher((name, hidden) -> name.length() + 32)
          .executor(Runnable::run)
          .build(this::matchesKey);

  /**
   * Short texts that masking leaves alone, each in the slot of its hash. Names and the values of
   * enumerations are most of a span's texts. Threads may race here, since a string never changes.
   */
  private final @Nullable String[] harmless = new String[4096];

  private final List<UnaryOperator<String>> patterns = new ArrayList<>();

  Masker(Privacy privacy) {
    keys = privacy.keys().stream().map(key -> Glob.of(key.toLowerCase(Locale.ROOT))).toList();
    keyWords =
        privacy.keys().stream()
            .map(
                key ->
                    Collections.max(
                        List.of(key.toLowerCase(Locale.ROOT).split("[^a-z]", -1)),
                        Comparator.comparingInt(String::length)))
            .toList();
    namesUsage =
        privacy.keys().stream().anyMatch(key -> AllowList.isUsageKey(key.replace("*", "")));
    privacy
        .builtIn()
        .forEach(
            secrets -> patterns.add(text -> secrets.mayBeIn(text) ? secrets.mask(text) : text));
    for (String pattern : privacy.patterns()) {
      var compiled = com.google.re2j.Pattern.compile(pattern);
      patterns.add(text -> compiled.matcher(text).replaceAll(MASK));
    }
  }

  /**
   * A key matches a whole name, or a run of its dotted parts, since SDKs flatten what is nested.
   */
  boolean hides(String name) {
    return !keys.isEmpty() && hiddenNames.get(name);
  }

  /** Whether one of the keys is a name for token counts, such as {@code input_tokens}. */
  boolean namesUsage() {
    return namesUsage;
  }

  private boolean matchesKey(String name) {
    String[] parts = name.toLowerCase(Locale.ROOT).split("\\.", 16);
    for (int from = 0; from < parts.length; from++) {
      for (int to = from + 1; to <= parts.length; to++) {
        String run = String.join(".", Arrays.copyOfRange(parts, from, to));
        if (keys.stream().anyMatch(key -> key.matches(run))) {
          return true;
        }
      }
    }
    return false;
  }

  String mask(String text) {
    return mask(text, 0);
  }

  private String mask(String text, int depth) {
    UnaryOperator<String> inner = value -> mask(value, depth + 1);
    String json =
        depth < DEPTH_READ_FIRST
            ? JsonText.readThenRewrite(text, this::hides, inner)
            : depth < MAX_DEPTH ? JsonText.rewrite(text, this::hides, inner, Long.MAX_VALUE) : null;
    if (json != null) {
      return json;
    }
    if (text.length() > MAX_REMEMBERED_CHARS) {
      return maskLoose(text);
    }
    int slot = text.hashCode() & (harmless.length - 1);
    String masked = text.equals(harmless[slot]) ? text : maskLoose(text);
    if (masked.equals(text)) {
      harmless[slot] = text;
    }
    return masked;
  }

  private String maskLoose(String text) {
    boolean mayHaveNames =
        text.indexOf(':') >= 0 && (text.indexOf('"') >= 0 || text.indexOf('\'') >= 0);
    String masked = byPattern(mayHaveNames && mayHaveKey(text) ? byLooseName(text) : text);
    if (masked.indexOf('\\') < 0 && masked.indexOf('%') < 0) {
      return masked;
    }
    // An escape can hide a match. The text gives up its escapes only if one does.
    String plain = ESCAPE.matcher(masked).replaceAll(Masker::unescaped);
    String again = byPattern(plain);
    return again.equals(plain) ? masked : Text.clean(again);
  }

  /**
   * Returns false if no name in the text can be hidden. That is far quicker than finding its names.
   */
  private boolean mayHaveKey(String text) {
    return !keys.isEmpty() && Iterables.any(keyWords, text.toLowerCase(Locale.ROOT)::contains);
  }

  private static String unescaped(MatchResult escape) {
    String plain =
        escape.group(1) != null
            ? Character.toString(Integer.parseInt(escape.group(1), 16))
            : escape.group().equals("%40") ? "@" : " ";
    return Matcher.quoteReplacement(plain);
  }

  private String byPattern(String text) {
    String masked = text;
    for (UnaryOperator<String> pattern : patterns) {
      masked = pattern.apply(masked);
    }
    return masked;
  }

  private String byLooseName(String text) {
    var masked = new MaskedText(text);
    Matcher name = LOOSE_NAME.matcher(text);
    for (int from = 0; name.find(from); from = Math.max(masked.done(), name.end())) {
      if (hides(name.group(2))) {
        String quote = name.group(1);
        masked.replace(
            name.end(), endOfValue(text, name.end(), quote.length() - 1), quote + MASK + quote);
      }
    }
    return masked.finish();
  }

  /** A value that never ends takes the rest of the text with it. */
  private static int endOfValue(String text, int start, int backslashesPerQuote) {
    char quote = 0;
    int depth = 0;
    int backslashes = 0;
    for (int at = start; at < text.length(); at++) {
      char c = text.charAt(at);
      boolean delimits =
          (c == '"' || c == '\'')
              && backslashes % (2 * backslashesPerQuote + 2) == backslashesPerQuote;
      backslashes = c == '\\' ? backslashes + 1 : 0;
      if (delimits && (quote == 0 || quote == c)) {
        quote = quote == 0 ? c : 0;
      } else if (quote == 0 && depth == 0 && ",}]\n".indexOf(c) >= 0) {
        return at;
      } else if (quote == 0) {
        depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
      }
    }
    return text.length();
  }
}
