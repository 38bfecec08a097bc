package dev.turngate.assemble;

import dev.turngate.journal.Journal;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.IntakeRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionException;

/**
 * Copies the oldest open turns to the intake journal's end, so that a few slow turns do not keep
 * everything after them on disk. A copy keeps its origin, by which a replay knows it.
 */
final class Compaction {
  /** Copying must free this many times its own size, which bounds the extra writing. */
  private static final int MIN_GAIN = 4;

  private static final long MAX_BYTES_AT_ONCE = TurnSettings.MAX_PART_BYTES;

  private record Start(long offset, OpenTurn turn) {}

  private Compaction() {}

  /** Returns the offset before which no open turn has anything. */
  static long run(
      Collection<OpenTurn> open,
      Journal intake,
      long readPosition,
      RecoveryMode mode,
      boolean mayCopy)
      throws IOException {
    List<Start> starts =
        open.stream()
            .map(turn -> new Start(Math.min(turn.firstOffset(), readPosition), turn))
            .sorted(Comparator.comparingLong(Start::offset))
            .toList();
    long before = offsetAt(starts, 0, readPosition);
    int worthCopying = 0;
    long bytes = 0;
    for (int i = 0; mayCopy && i < starts.size(); i++) {
      bytes += starts.get(i).turn().bytes;
      if (bytes > MAX_BYTES_AT_ONCE) {
        break;
      }

      long freedFrom = i + 1 == starts.size() ? mode.compactionStart(intake, before) : before;
      if (intake.bytesBetween(freedFrom, offsetAt(starts, i + 1, readPosition))
          >= MIN_GAIN * bytes) {
        worthCopying = i + 1;
      }
    }
    return copy(starts.subList(0, worthCopying), intake)
        ? offsetAt(starts, worthCopying, readPosition)
        : before;
  }

  private static long offsetAt(List<Start> starts, int index, long readPosition) {
    return index < starts.size() ? starts.get(index).offset() : readPosition;
  }

  private static boolean copy(List<Start> starts, Journal intake) throws IOException {
    var copies = new ArrayList<ByteBuffer>();
    for (Start start : starts) {
      for (OpenTurn.Held record : start.turn().records) {
        Slice bytes = intake.get(record.offset());
        if (bytes == null) {
          return false;
        }
        copies.add(IntakeRecord.decode(bytes).copiedFrom(record.origin()).encode());
      }
    }
    long[] offsets;
    try {
      offsets = intake.append(copies).join();
    } catch (CompletionException e) {
      return false; // The disk is full or failing, which the receiver reports.
    }
    int next = 0;
    for (Start start : starts) {
      List<OpenTurn.Held> records = start.turn().records;
      for (int i = 0; i < records.size(); i++) {
        records.set(i, records.get(i).movedTo(offsets[next++]));
      }
    }
    return true;
  }
}
