package dev.turngate.assemble;

import com.google.common.primitives.Bytes;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Slice;
import dev.turngate.process.Dropped;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.turn.TurnKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The spans that a filter has lately dropped from traces with no open turn. Nearly all such traces
 * are dropped whole, and cost nothing further. If one gets a span after all, its dropped spans are
 * written to the intake again, and so join its turn. A restart forgets them.
 */
final class RecentDrops {
  private static final int ENTRY_BYTES = 200;
  private static final int MAX_TRACE_BYTES = 1000 * Dropped.BYTES;

  private final Journal intake;
  private final long maxBytes;
  private final Map<TurnKey, byte[]> oldestFirst = new LinkedHashMap<>();
  private long bytes;

  RecentDrops(Journal intake, long maxBytes) {
    this.intake = intake;
    this.maxBytes = maxBytes;
  }

  void add(TurnKey key, Slice dropped) {
    byte[] earlier = remove(key);
    byte[] all =
        earlier == null || earlier.length > MAX_TRACE_BYTES
            ? dropped.copy()
            : Bytes.concat(earlier, dropped.copy());
    oldestFirst.put(key, all);
    bytes += ENTRY_BYTES + all.length;
    while (bytes > maxBytes) {
      remove(oldestFirst.keySet().iterator().next());
    }
  }

  /** If the write fails, the turn only waits for its parent as it would for a lost one. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void opened(TurnKey key, long nowMillis) {
    byte[] dropped = oldestFirst.isEmpty() ? null : remove(key);
    if (dropped != null) {
      intake.append(
          List.of(
              new IntakeRecord(
                      IntakeRecord.Kind.DROPPED,
                      key.project(),
                      nowMillis,
                      key.traceId(),
                      IntakeRecord.ORIGINAL,
                      0,
                      Slice.of(dropped))
                  .encode()));
    }
  }

  private byte @Nullable [] remove(TurnKey key) {
    byte[] dropped = oldestFirst.remove(key);
    bytes -= dropped == null ? 0 : ENTRY_BYTES + dropped.length;
    return dropped;
  }
}
