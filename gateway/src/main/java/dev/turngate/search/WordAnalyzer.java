package dev.turngate.search;

import java.io.IOException;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.core.DecimalDigitFilter;
import org.apache.lucene.analysis.el.GreekLowerCaseFilter;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.TypeAttribute;

/**
 * Splits text by Unicode's rules, and folds case, accents and digits. A script without spaces gives
 * each character as a token, followed by its pair with the next one at the same position.
 */
final class WordAnalyzer extends Analyzer {
  @Override
  protected TokenStreamComponents createComponents(String field) {
    var source = new StandardTokenizer();
    int scripts =
        CJKBigramFilter.HAN
            | CJKBigramFilter.HIRAGANA
            | CJKBigramFilter.KATAKANA
            | CJKBigramFilter.HANGUL;
    // The Greek filter lowers the case of every script, and also drops Greek accents.
    TokenStream folded =
        new ASCIIFoldingFilter(new DecimalDigitFilter(new GreekLowerCaseFilter(source)));
    return new TokenStreamComponents(
        source, new CJKBigramFilter(new SoutheastAsianAsHan(folded), scripts, true));
  }

  /** Thai, Lao, Khmer and Burmese have no spaces either, so they are paired like Chinese. */
  private static final class SoutheastAsianAsHan extends TokenFilter {
    private final TypeAttribute type = addAttribute(TypeAttribute.class);

    SoutheastAsianAsHan(TokenStream input) {
      super(input);
    }

    @Override
    public boolean incrementToken() throws IOException {
      boolean found = input.incrementToken();
      if (type.type().equals(StandardTokenizer.TOKEN_TYPES[StandardTokenizer.SOUTHEAST_ASIAN])) {
        type.setType(StandardTokenizer.TOKEN_TYPES[StandardTokenizer.IDEOGRAPHIC]);
      }
      return found;
    }
  }
}
