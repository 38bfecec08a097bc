package dev.turngate.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.SplittableRandom;

/** Text for generated spans. */
public final class Prose {
  static final String TEXT = prose();

  private Prose() {}

  public static String any(int chars, SplittableRandom random) {
    int at = random.nextInt(TEXT.length() - chars);
    return TEXT.substring(at, at + chars);
  }

  /** Returns the text as a GenAI message. */
  public static String message(String role, String text) {
    return "{\"role\":\""
        + role
        + "\",\"parts\":[{\"type\":\"text\",\"content\":\""
        + text
        + "\"}]}";
  }

  /** Made-up words, the shorter ones more common, which compress about as English does. */
  private static String prose() {
    var random = new SplittableRandom(1);
    var words = new String[8000];
    for (int i = 0; i < words.length; i++) {
      byte[] letters = new byte[2 + (int) Math.log(i + 1.0)];
      for (int at = 0; at < letters.length; at++) {
        letters[at] = (byte) ('a' + random.nextInt(26) * random.nextInt(26) / 25);
      }
      words[i] = new String(letters, US_ASCII);
    }
    var text = new StringBuilder();
    while (text.length() < 8 << 20) {
      text.append(words[(int) Math.pow(words.length, random.nextDouble()) - 1]).append(' ');
    }
    return text.toString();
  }
}
