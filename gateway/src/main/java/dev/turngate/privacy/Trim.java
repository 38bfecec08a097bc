package dev.turngate.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Cuts a value to a size in UTF-8, and says how much is gone. */
final class Trim {
  private Trim() {}

  /** JSON stays JSON if cutting the strings in it is enough. */
  static String to(long maxBytes, String text) {
    if (fits(maxBytes, text)) {
      return text;
    }
    for (long each = maxBytes * 3 / 4; each >= Privacy.LEAST_VALUE_BYTES; each /= 2) {
      long limit = each;
      String json = JsonText.rewrite(text, name -> false, inner -> cut(limit, inner), maxBytes);
      if (json == null) {
        break;
      } else if (fits(maxBytes, json)) {
        return json;
      }
    }
    return cut(maxBytes, text);
  }

  private static boolean fits(long maxBytes, String text) {
    return 3L * text.length() <= maxBytes
        || (text.length() <= maxBytes && text.getBytes(UTF_8).length <= maxBytes);
  }

  private static String cut(long maxBytes, String text) {
    if (fits(maxBytes, text)) {
      return text;
    }
    byte[] bytes = text.getBytes(UTF_8);
    int end = (int) maxBytes - mark(bytes.length).getBytes(UTF_8).length;
    while ((bytes[end] & 0xC0) == 0x80) {
      end--;
    }
    return new String(bytes, 0, end, UTF_8) + mark(bytes.length - end);
  }

  static String mark(int goneBytes) {
    return "…[cut " + goneBytes + " bytes]";
  }
}
