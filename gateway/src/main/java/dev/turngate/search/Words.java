package dev.turngate.search;

import com.google.common.base.CharMatcher;
import dev.turngate.otlp.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.tartarus.snowball.ext.EnglishStemmer;

/**
 * The words of a text. None of them holds a space, ASCII punctuation or a mark that tags use.
 *
 * @param inOrder in a script without spaces, each character is a word
 * @param pairs the neighbouring characters of such scripts, which are much rarer than single ones
 */
public record Words(List<String> inOrder, Set<String> pairs) {
  /** Longer runs, such as encoded files, are cut to this. */
  private static final int MAX_WORD_CHARS = 64;

  private static final String STEM_MARK = "¶";

  /** Ids have this before them, which keeps thousands of them from under a prefix such as "add". */
  static final String ID_MARK = "¤";

  private static final int MIN_ID_CHARS = 12;
  private static final int MIN_ID_PREFIX_CHARS = 4;
  private static final CharMatcher HEX_DIGIT = CharMatcher.anyOf("0123456789abcdef").precomputed();

  private static final Analyzer ANALYZER = new WordAnalyzer();
  private static final ThreadLocal<EnglishStemmer> STEMMER =
      ThreadLocal.withInitial(EnglishStemmer::new);
  private static final CharMatcher LETTER = CharMatcher.inRange('a', 'z');

  /** Unicode's rules would keep {@code read_file} and {@code config.yaml} as one word each. */
  private static final CharMatcher ASCII_PUNCTUATION =
      CharMatcher.inRange('!', '~')
          .and(LETTER.or(CharMatcher.inRange('A', 'Z')).or(CharMatcher.inRange('0', '9')).negate())
          .precomputed();

  /** They would do the same with other punctuation, and with Korean that touches a Latin word. */
  private static final Pattern OTHER_BREAKS =
      Pattern.compile("[\\p{P}\\u2044]|(?<=[가-힣])(?![가-힣])|(?<![가-힣])(?=[가-힣])");

  private static final Pattern UNSEEN =
      Pattern.compile(
          "[\\u00AD\\u200C-\\u200F\\uFE0E\\uFE0F\\p{InHebrew}&&[\\p{Mn}\\p{Cf}]]|[\\u064B-\\u0652]");

  public static Words of(String text) {
    var words = new Words(new ArrayList<>(), new LinkedHashSet<>());
    try (TokenStream tokens =
        ANALYZER.tokenStream("", ASCII_PUNCTUATION.replaceFrom(composed(text), ' '))) {
      var term = tokens.addAttribute(CharTermAttribute.class);
      var advance = tokens.addAttribute(PositionIncrementAttribute.class);
      tokens.reset();
      while (tokens.incrementToken()) {
        String word =
            Text.head(ASCII_PUNCTUATION.removeFrom(term), MAX_WORD_CHARS).toLowerCase(Locale.ROOT);
        if (!word.isEmpty()) {
          (advance.getPositionIncrement() == 0 ? words.pairs : words.inOrder)
              .add(isHex(word, MIN_ID_CHARS) ? ID_MARK + word : word);
        }
      }
      tokens.end();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return words;
  }

  /**
   * Gives one spelling to full-width letters, half-width kana, separate accents and vowel points.
   */
  private static String composed(String text) {
    if (CharMatcher.ascii().matchesAllOf(text)) {
      return text;
    }
    String composed =
        UNSEEN.matcher(Normalizer.normalize(text, Normalizer.Form.NFKC)).replaceAll("");
    return OTHER_BREAKS.matcher(composed).replaceAll(" ");
  }

  private static boolean isHex(String word, int minChars) {
    return word.length() >= minChars && HEX_DIGIT.matchesAllOf(word);
  }

  /** Returns how the words that begin with this one may begin in the index. */
  static List<String> beginnings(String word) {
    String plain = word.replace(ID_MARK, "");
    return isHex(plain, MIN_ID_PREFIX_CHARS) ? List.of(plain, ID_MARK + plain) : List.of(word);
  }

  /** Returns the word without its English ending. */
  static String stem(String word) {
    if (word.length() < 3 || !LETTER.matchesAllOf(word)) {
      return word;
    }
    EnglishStemmer stemmer = STEMMER.get();
    stemmer.setCurrent(word);
    stemmer.stem();
    return stemmer.getCurrent();
  }

  /** Returns the term that is indexed for the longer words which have this stem. */
  static String stemTerm(String stem) {
    return STEM_MARK + stem;
  }

  /** Returns the words in order, then their pairs and stems, each after a space. */
  public String terms() {
    var terms = new StringBuilder();
    inOrder.forEach(word -> terms.append(' ').append(word));
    pairs.forEach(pair -> terms.append(' ').append(pair));
    for (String word : new LinkedHashSet<>(inOrder)) {
      String stem = stem(word);
      if (!stem.equals(word)) {
        terms.append(' ').append(stemTerm(stem));
      }
    }
    return terms.toString();
  }
}
