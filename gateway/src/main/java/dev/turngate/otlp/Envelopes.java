package dev.turngate.otlp;

import org.jspecify.annotations.Nullable;

/**
 * Remembers recent envelopes. Senders repeat theirs in every request, and a known one has been read
 * already. One thread owns it.
 */
public final class Envelopes {
  private static final int SLOTS = 512;
  private static final int MAX_BYTES = 4 << 10;

  private final @Nullable Envelope[] recent = new Envelope[SLOTS];

  Envelope known(Envelope sent) {
    int slot = (sent.resource.fields.hashCode() * 31 + sent.scope.fields.hashCode()) & (SLOTS - 1);
    Envelope known = recent[slot];
    if (known != null
        && known.resource.fields.equals(sent.resource.fields)
        && known.scope.fields.equals(sent.scope.fields)) {
      return known;
    }
    recent[slot] = sent.bytes() <= MAX_BYTES ? sent : known;
    return sent;
  }
}
