package dev.turngate.otlp;

import com.google.protobuf.UnsafeByteOperations;
import java.util.regex.Pattern;

/** Text that every provider can store: valid UTF-8 without NUL. Faults become U+FFFD. */
public final class Text {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final int REPLACEMENT = 0xFFFD;

  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069]");

  private Text() {}

  /** Every byte of every prompt passes here, so it looks at eight at a time. */
  static boolean isClean(byte[] array, int offset, int length) {
    int at = offset;
    int end = at + length;
    long any = 0;
    long zero = 0;
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      long word = (long) Words.LONGS.get(array, at);
      any |= word;
      zero |= (word - ONES) & ~word;
    }
    if (at < end && length >= Long.BYTES) {
      long last = (long) Words.LONGS.get(array, end - Long.BYTES);
      any |= last;
      zero |= (last - ONES) & ~last;
      at = end;
    }
    for (; at < end; at++) {
      any |= array[at];
      zero |= array[at] == 0 ? HIGH_BITS : 0;
    }
    return (zero & HIGH_BITS) == 0
        && ((any & HIGH_BITS) == 0
            || UnsafeByteOperations.unsafeWrap(array, offset, length).isValidUtf8());
  }

  public static Slice clean(Slice text) {
    return isClean(text.array(), text.offset(), text.length())
        ? text
        : Slice.of(clean(text.text()));
  }

  /** Replaces NUL and lone surrogates, which JSON escapes can spell. */
  public static String clean(String text) {
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next != 0 && !Character.isSurrogate(next)) {
        continue;
      }
      if (!isFault(text.codePointAt(i))) {
        i++; // The pair's second half follows.
      } else {
        var clean = new StringBuilder(text.length());
        text.codePoints().forEach(c -> clean.appendCodePoint(isFault(c) ? REPLACEMENT : c));
        return clean.toString();
      }
    }
    return text;
  }

  private static boolean isFault(int codePoint) {
    return codePoint == 0 || Character.getType(codePoint) == Character.SURROGATE;
  }

  /**
   * Makes text safe for a terminal: control and direction characters become escapes, as in JSON.
   */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }

  /** Returns at most {@code maxChars} of the text, and never half a character. */
  public static String head(String text, int maxChars) {
    if (text.length() <= maxChars) {
      return text;
    }
    boolean splits = Character.isHighSurrogate(text.charAt(maxChars - 1));
    return text.substring(0, splits ? maxChars - 1 : maxChars);
  }
}
