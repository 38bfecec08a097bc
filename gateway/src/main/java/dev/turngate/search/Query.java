package dev.turngate.search;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a {@link Document} must have. The index knows no positions, so it finds the candidates by
 * the clauses, and the phrases are then looked for in their text.
 *
 * @param clauses each is met by any one of its terms. A term that ends in {@link #PREFIX} stands
 *     for all that begin with the rest
 * @param phrases each is met by any one of its pieces of a document's text
 */
public record Query(List<List<String>> clauses, List<List<String>> phrases) {
  public static final Query ALL = new Query(List.of(), List.of());
  public static final String PREFIX = "*";

  private static final int MIN_PREFIX_CHARS = 3;

  /** More terms would hardly narrow a phrase's candidates. */
  private static final int MAX_TERMS_OF_PHRASE = 16;

  private static final Pattern PIECE =
      Pattern.compile("[\"“„]([^\"“”]*)([\"“”])?|[^\"“„\\s\\p{Z}]+");

  /**
   * Reads what a user typed. A single word also matches the words that begin with it or share its
   * stem. Words within quotes, or with no space between them, must stand together.
   */
  public static Query parse(String typed) {
    var query = new Query(new ArrayList<>(), new ArrayList<>());
    boolean isBlank = true;
    for (Matcher piece = PIECE.matcher(typed); piece.find(); isBlank = false) {
      Words words = Words.of(piece.group());
      boolean isQuoted = piece.group(2) != null;
      if (words.inOrder().size() == 1 && !isQuoted) {
        query.addWord(words.inOrder().get(0));
      } else if (!words.inOrder().isEmpty()) {
        query.addPhrase(words, isQuoted);
      }
    }
    // No document has this tag, so a search for punctuation alone finds nothing.
    return query.clauses.isEmpty() && !isBlank ? ALL.and(Tag.PROJECT.of("")) : query;
  }

  private void addWord(String word) {
    String stem = Words.stem(word);
    var terms = new ArrayList<>(word.length() < MIN_PREFIX_CHARS ? List.of(word) : prefixes(word));
    if (!stem.equals(word)) {
      terms.add(stem);
    }
    terms.add(Words.stemTerm(stem));
    clauses.add(terms);
  }

  private static List<String> prefixes(String word) {
    return Words.beginnings(word).stream().map(start -> start + PREFIX).toList();
  }

  private void addPhrase(Words words, boolean isComplete) {
    List<String> terms = words.inOrder();
    String last = terms.get(terms.size() - 1);
    boolean endsOpen = !isComplete && last.length() >= MIN_PREFIX_CHARS;
    List<String> whole = terms.subList(0, terms.size() - (endsOpen ? 1 : 0));
    if (terms.size() > 1) {
      String text = " " + String.join(" ", whole) + " ";
      phrases.add(
          endsOpen ? Words.beginnings(last).stream().map(text::concat).toList() : List.of(text));
    }
    String paired = String.join(" ", words.pairs());
    Stream.concat(words.pairs().stream(), whole.stream().filter(term -> !paired.contains(term)))
        .distinct()
        .limit(MAX_TERMS_OF_PHRASE)
        .forEach(term -> clauses.add(List.of(term)));
    if (endsOpen) {
      clauses.add(prefixes(last));
    }
  }

  public Query and(String term) {
    return andAny(List.of(term));
  }

  public Query andAny(List<String> terms) {
    return and(new Query(List.of(terms), List.of()));
  }

  public Query and(Query other) {
    return new Query(
        Stream.concat(clauses.stream(), other.clauses.stream()).toList(),
        Stream.concat(phrases.stream(), other.phrases.stream()).toList());
  }

  /** Returns a query with the same matches, for which this clause is looked for in their text. */
  public Query withPhraseFor(List<String> clause) {
    return new Query(clauses.stream().filter(other -> !other.equals(clause)).toList(), phrases)
        .and(new Query(List.of(), List.of(clause.stream().map(Query::pieceOf).toList())));
  }

  private static String pieceOf(String term) {
    return " " + (term.endsWith(PREFIX) ? term.substring(0, term.length() - 1) : term + " ");
  }

  public boolean isMetBy(String terms) {
    return countMet(terms) == clauses.size() + phrases.size();
  }

  /** Counts the clauses and phrases that are met by these terms, each of which follows a space. */
  long countMet(String terms) {
    String text = terms + " ";
    Predicate<String> has = term -> text.contains(pieceOf(term));
    return clauses.stream().filter(clause -> clause.stream().anyMatch(has)).count()
        + phrases.stream().filter(phrase -> phrase.stream().anyMatch(text::contains)).count();
  }
}
