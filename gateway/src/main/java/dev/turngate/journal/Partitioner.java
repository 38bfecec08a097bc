package dev.turngate.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.otlp.Fields;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.proto.JournalProto.ExportRecord;
import dev.turngate.proto.JournalProto.IntakeRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the partition of a file journal for a key. After partitions were added, a trace that an
 * earlier one still holds stays there, so that no turn is split.
 */
final class Partitioner {
  private static final Logger log = LoggerFactory.getLogger(Partitioner.class);

  /** For each partition, the sorted checksums of the keys that it holds in another's place. */
  private final int[][] staying;

  private Partitioner(int[][] staying) {
    this.staying = staying;
  }

  /**
   * Reads the journals, unless {@code note} shows that an earlier start found every trace in its
   * place among so many partitions.
   */
  static Partitioner open(List<FileJournal> intake, List<FileJournal> turns, Path note)
      throws IOException {
    int count = intake.size();
    int[][] staying = new int[count][0];
    if (count > 1
        && !(Files.exists(note) && Files.readString(note).equals(Integer.toString(count)))) {
      for (int i = 0; i < count; i++) {
        int partition = i;
        staying[i] =
            IntStream.concat(
                    checksums(intake.get(i), Partitioner::keyInIntake),
                    checksums(turns.get(i), Partitioner::keyInTurns))
                .filter(checksum -> Math.floorMod(checksum, count) != partition)
                .sorted()
                .toArray();
      }
      if (Arrays.stream(staying).allMatch(checksums -> checksums.length == 0)) {
        Disk.replace(note, Integer.toString(count).getBytes(UTF_8));
      } else {
        log.info(
            "The journals now have {} partitions, and the traces that they hold stay where they are",
            count);
      }
    }
    return new Partitioner(staying);
  }

  private static IntStream checksums(Journal journal, Function<Slice, Optional<Slice>> keyOf)
      throws IOException {
    IntStream.Builder checksums = IntStream.builder();
    try (Journal.Reader reader = journal.read(journal.start())) {
      for (Journal.Entry entry; (entry = reader.peek()) != null; reader.advance()) {
        try {
          keyOf.apply(entry.bytes().view()).map(Slice::crc32c).ifPresent(checksums::add);
        } catch (MalformedException e) {
          log.debug("A record names no trace, and its stage will set it aside", e);
        }
      }
    }
    return checksums.build();
  }

  private static Optional<Slice> keyInIntake(Slice bytes) {
    var record = new Fields(bytes, IntakeRecord.PAYLOAD_FIELD_NUMBER);
    return key(
        record.text(IntakeRecord.PROJECT_FIELD_NUMBER),
        record.bytes(IntakeRecord.TRACE_ID_FIELD_NUMBER));
  }

  /** A score names its trace, but may be in any partition. */
  private static Optional<Slice> keyInTurns(Slice bytes) {
    var record = new Fields(bytes, ExportRecord.SIGNAL_FIELD_NUMBER);
    return record.has(ExportRecord.SIGNAL_FIELD_NUMBER)
        ? Optional.empty()
        : key(
            record.text(ExportRecord.PROJECT_FIELD_NUMBER),
            record.bytes(ExportRecord.TRACE_ID_FIELD_NUMBER));
  }

  private static Optional<Slice> key(String project, Slice traceId) {
    return TraceId.of(traceId).equals(TraceId.INVALID)
        ? Optional.empty()
        : Optional.of(Journals.Keyed.key(project, traceId));
  }

  int partitionOf(Slice key) {
    int checksum = key.crc32c();
    for (int partition = 0; partition < staying.length; partition++) {
      if (Arrays.binarySearch(staying[partition], checksum) >= 0) {
        return partition;
      }
    }
    return Math.floorMod(checksum, staying.length);
  }
}
