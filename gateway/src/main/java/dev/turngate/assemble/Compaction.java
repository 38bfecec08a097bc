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

  static final long MAX_BYTES_AT_ONCE = 16 << 20;

  /**
   * Some records of one turn, and the least of their offsets. A large turn has several, and is
   * moved over several checkpoints.
   */
  private record Run(long offset, long bytes, List<OpenTurn.Held> records) {}

  private Compaction() {}

  /** Returns the offset before which no open turn has anything. */
  static long oldest(Collection<OpenTurn> open, long readPosition) {
    long oldest = readPosition;
    for (OpenTurn turn : open) {
      for (OpenTurn.Held record : turn.records) {
        oldest = Math.min(oldest, record.offset());
      }
    }
    return oldest;
  }

  /** Copies the turns that are worth it, and returns what {@link #oldest} is after that. */
  static long run(Collection<OpenTurn> open, Journal intake, long readPosition, RecoveryMode mode)
      throws IOException {
    var runs = new ArrayList<Run>(open.size());
    open.forEach(turn -> addRuns(turn.records, readPosition, runs));
    runs.sort(Comparator.comparingLong(Run::offset));
    long before = offsetAt(runs, 0, readPosition);
    int fitting = 0;
    int worthCopying = 0;
    long bytes = 0;
    for (int i = 0; i < runs.size(); i++) {
      fitting += bytes < MAX_BYTES_AT_ONCE ? 1 : 0;
      bytes += runs.get(i).bytes();
      long freedFrom = i + 1 == runs.size() ? mode.compactionStart(intake, before) : before;
      if (intake.bytesBetween(freedFrom, offsetAt(runs, i + 1, readPosition)) >= MIN_GAIN * bytes) {
        worthCopying = fitting;
      }
    }
    return copy(runs.subList(0, worthCopying), intake)
        ? offsetAt(runs, worthCopying, readPosition)
        : before;
  }

  private static void addRuns(List<OpenTurn.Held> records, long readPosition, List<Run> runs) {
    for (int from = 0, to = 0; from < records.size(); from = to) {
      long offset = readPosition;
      long bytes = 0;
      for (; to < records.size() && bytes < Assembler.STEP_BYTES; to++) {
        offset = Math.min(offset, records.get(to).offset());
        bytes += records.get(to).bytes();
      }
      runs.add(new Run(offset, bytes, records.subList(from, to)));
    }
  }

  private static long offsetAt(List<Run> runs, int index, long readPosition) {
    return index < runs.size() ? runs.get(index).offset() : readPosition;
  }

  private static boolean copy(List<Run> runs, Journal intake) throws IOException {
    var copies = new ArrayList<ByteBuffer>();
    for (Run run : runs) {
      for (OpenTurn.Held record : run.records()) {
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
    for (Run run : runs) {
      for (int i = 0; i < run.records().size(); i++) {
        run.records().set(i, run.records().get(i).movedTo(offsets[next++]));
      }
    }
    return true;
  }
}
