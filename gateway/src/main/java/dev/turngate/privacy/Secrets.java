package dev.turngate.privacy;

import com.google.common.base.Splitter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The built-in patterns. Each is bounded and possessive, so its time grows with the text and no
 * faster.
 */
public enum Secrets {
  API_KEYS(
      "(?<![A-Za-z0-9])(?:"
          + String.join(
              "|",
              "(?:sk|pk|rk)[-_][\\w-]{16,}+", // OpenAI, Anthropic, Stripe, Langfuse and others.
              "(?:tg|hf|gsk|npm|gh[opsur]|github_pat|lsv2|glc|glsa)_[\\w=-]{20,}+",
              "(?:xai|glpat|pplx|xox[abeprs])-[\\w-]{20,}+",
              "(?:AKIA|ASIA)[A-Z0-9]{16}",
              "AIza[\\w-]{35}",
              "eyJ[\\w-]{8,2000}+\\.[\\w-]{8,}+\\.[\\w-]*+",
              "(?i:bearer) [\\w.~+/=-]{16,}+",
              "Basic [A-Za-z0-9+/]{16,}+=*+",
              "-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*+(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?")
          + ")") {
    @Override
    boolean mayBeIn(String text) {
      return text.length() >= 19;
    }

    /** Trying the pattern only where a word begins as a key does is many times faster. */
    @Override
    public String mask(String text) {
      var masked = new MaskedText(text);
      Matcher match = null;
      for (int at = 0; at + 1 < text.length(); at = Math.max(at + 1, masked.done())) {
        if (KEY_STARTS[pairAt(text, at)] && (at == 0 || !isAsciiLetter(text.charAt(at - 1)))) {
          match = match == null ? pattern().matcher(text).useTransparentBounds(true) : match;
          if (match.region(at, text.length()).lookingAt()) {
            masked.replace(at, match.end(), Masker.MASK);
          }
        }
      }
      return masked.finish();
    }
  },

  EMAILS("[\\p{L}\\p{N}._%+'-]{1,64}+@(?:[\\p{L}\\p{N}-]{1,63}+\\.){1,8}\\p{L}{2,24}+") {
    @Override
    boolean mayBeIn(String text) {
      return text.indexOf('@') >= 0;
    }

    @Override
    public String mask(String text) {
      var masked = new MaskedText(text);
      Matcher match = pattern().matcher(text);
      // Looking only around each @ is many times faster than trying every word.
      for (int at = text.indexOf('@');
          at >= 0;
          at = text.indexOf('@', Math.max(at + 1, masked.done()))) {
        int from = at;
        while (from > Math.max(masked.done(), at - 64) && mayBeInEmail(text.charAt(from - 1))) {
          from--;
        }
        int to = at + 1;
        while (to < Math.min(text.length(), at + 600) && mayBeInEmail(text.charAt(to))) {
          to++;
        }
        if (from < at && match.region(from, to).find()) {
          masked.replace(match.start(), match.end(), Masker.MASK);
        }
      }
      return masked.finish();
    }
  },

  /** Whole, or in the usual groups. The check digit must be right. */
  CARD_NUMBERS(
      "(?<![A-Za-z0-9]|\\d\\.)(?=([2-6]\\d{3}(?:\\d{9,15}+|([ -])\\d{4}\\2\\d{4}\\2\\d{4}|([ -])\\d{6}\\3\\d{4,5}+))(?![A-Za-z0-9]))") {
    @Override
    boolean mayBeIn(String text) {
      return hasDigitsInARow(text, 13);
    }

    @Override
    public String mask(String text) {
      var masked = new MaskedText(text);
      // The pattern only looks ahead, so that a number that fails hides none that overlaps it.
      for (Matcher match = pattern().matcher(text); match.find(); ) {
        if (match.start() >= masked.done() && passesLuhn(match.group(1))) {
          masked.replace(match.start(), match.end(1), Masker.MASK);
        }
      }
      return masked.finish();
    }
  },

  /**
   * A bare run of digits is as often an id, so a number needs a plus sign or the groups that are
   * usual in North America, after a national zero, or in France.
   */
  PHONE_NUMBERS(
      "(?=[+(\\d])(?<![\\w+]|\\d[.:/-])(?:"
          + String.join(
              "|",
              "\\+[1-9](?:(?:[ .-]?+\\(|\\)[ .-]?+|[ .-])?+\\d){7,14}+",
              "(?:1[ .-])?(?:\\([2-9]\\d\\d\\) ?+|[2-9]\\d\\d[ .-])\\d{3}[ .-]\\d{4}",
              "(?:\\(0\\d{1,4}+\\) ?+|0[1-9]\\d{0,3}+[ /-])(?:\\d{3,4}+[ -]\\d{3,4}+|\\d{6,8}+)",
              "0[1-9](?:[ .]\\d\\d){4}")
          + ")(?!\\w|[.:/-]\\d)") {
    @Override
    boolean mayBeIn(String text) {
      return hasDigitsInARow(text, 8);
    }
  };

  /** The first two characters of every kind of API key. */
  private static final boolean[] KEY_STARTS = new boolean[1 << 14];

  static {
    Splitter.on(' ')
        .split("sk pk rk tg hf gs np gh gi ls gl xa pp xo AK AS AI ey be Be bE BE Ba --")
        .forEach(start -> KEY_STARTS[pairAt(start, 0)] = true);
  }

  private final Pattern pattern;

  Secrets(String pattern) {
    this.pattern = Pattern.compile(pattern);
  }

  Pattern pattern() {
    return pattern;
  }

  /** Returns false if the pattern cannot match. That is many times faster to see than to try. */
  abstract boolean mayBeIn(String text);

  public String mask(String text) {
    return pattern.matcher(text).replaceAll(Masker.MASK);
  }

  private static boolean mayBeInEmail(char c) {
    return c > 0x7F || Character.isLetterOrDigit(c) || "._%+'-".indexOf(c) >= 0;
  }

  private static boolean isAsciiLetter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
  }

  private static int pairAt(String text, int at) {
    return (text.charAt(at) & 0x7F) << 7 | (text.charAt(at + 1) & 0x7F);
  }

  /** Whether so many digits stand together, with nothing but a number's punctuation between. */
  private static boolean hasDigitsInARow(String text, int wanted) {
    int digits = 0;
    for (int i = 0; i < text.length() && digits < wanted; i++) {
      char c = text.charAt(i);
      digits = c >= '0' && c <= '9' ? digits + 1 : c < '0' && " ().-/".indexOf(c) >= 0 ? digits : 0;
    }
    return digits == wanted;
  }

  private static boolean passesLuhn(String number) {
    String digits = number.replaceAll("\\D", "");
    int sum = 0;
    for (int i = 0; i < digits.length(); i++) {
      int digit = (digits.charAt(digits.length() - 1 - i) - '0') << (i % 2);
      sum += digit / 10 + digit % 10;
    }
    return sum % 10 == 0;
  }
}
