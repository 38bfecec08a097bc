package dev.turngate.privacy;

import org.jspecify.annotations.Nullable;

/** A text whose parts are replaced from front to back. It is copied only if some part is. */
final class MaskedText {
  private final String text;
  private @Nullable StringBuilder masked;
  private int done;

  MaskedText(String text) {
    this.text = text;
  }

  /** Returns the end of the last part that was replaced. */
  int done() {
    return done;
  }

  void replace(int from, int to, String mask) {
    masked = (masked == null ? new StringBuilder() : masked).append(text, done, from).append(mask);
    done = to;
  }

  String finish() {
    return masked == null ? text : masked.append(text, done, text.length()).toString();
  }
}
