package dev.turngate.assemble;

import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The releases that a crash or a full disk cut short. Their revisions must be remembered until the
 * turn is released again, or it would repeat them.
 */
final class UnfinishedReleases {
  private static final long NEVER = Long.MAX_VALUE;

  /** For each turn, the offset of its release's first revision. */
  private final Map<TurnKey, Long> firstOffsets = new HashMap<>();

  /** A turn that goes on growing must not keep the journal for ever. */
  private final Duration patience;

  private long untilMillis = NEVER;

  UnfinishedReleases(Duration patience) {
    this.patience = patience;
  }

  /** Only a release's last revision says what intake it covers. */
  void note(Revision revision, long offset) {
    if (revision.coveredIntake() == RevisionWriter.NOTHING_COVERED) {
      firstOffsets.putIfAbsent(revision.key(), offset);
    } else {
      firstOffsets.remove(revision.key());
    }
  }

  /** Returns the first offset that is still needed, or the greatest number if there is none. */
  long firstNeeded(long nowMillis, Predicate<TurnKey> isOpen) {
    firstOffsets.keySet().removeIf(key -> nowMillis > untilMillis || !isOpen.test(key));
    untilMillis =
        firstOffsets.isEmpty() ? NEVER : Math.min(untilMillis, nowMillis + patience.toMillis());
    return firstOffsets.values().stream().min(Long::compare).orElse(Long.MAX_VALUE);
  }
}
