package dev.turngate.route;

import dev.turngate.otlp.Slice;
import org.jspecify.annotations.Nullable;

/**
 * A share that depends on the id alone, so every gateway keeps the same ones, and a larger share
 * includes a smaller.
 */
public record Sample(double percent, By by) {
  /** What is kept or left as a whole. */
  public enum By {
    SESSION,
    TURN
  }

  /** Returns null while the turn's session is unknown. */
  @Nullable Boolean keeps(Subject turn) {
    String id = by == By.SESSION ? turn.session() : turn.key().traceId().hex();
    if (id == null) {
      return null;
    }
    long spread = Integer.toUnsignedLong(Slice.of(id).sha256().buffer().getInt());
    return spread < percent / 100 * (1L << Integer.SIZE);
  }
}
