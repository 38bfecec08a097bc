package dev.turngate.assemble;

import dev.turngate.turn.Compressed;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Tally;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the revisions of one release to the turn journal, so that a crash between them loses
 * nothing.
 */
final class RevisionWriter {
  static final long NOTHING_COVERED = -1;

  /** The fields in which the revisions of one release differ. */
  record Chunk(
      Revision.Kind kind,
      Map<String, Integer> destinations,
      int spans,
      Compressed facts,
      Compressed resolved,
      Revision.Sources sources,
      Compressed body,
      @Nullable Compressed newHistory,
      @Nullable Tally tally) {}

  private final TurnUpdate update;
  private final Revision.Release release;
  private final long sinceMillis;
  private final TurnJournalWriter writer;

  /** The latest chunk is held back, because only the last one says what intake is covered. */
  private @Nullable Chunk latest;

  RevisionWriter(
      TurnUpdate update, Revision.Release release, long sinceMillis, TurnJournalWriter writer) {
    this.update = update;
    this.release = release;
    this.sinceMillis = sinceMillis;
    this.writer = writer;
  }

  void add(Chunk chunk) throws IOException {
    if (latest != null) {
      write(latest, NOTHING_COVERED);
      writer.flushIfFull();
    }
    latest = chunk;
  }

  /** Writes the last revision, which says what intake is covered. */
  void finish(long covered) {
    if (latest != null && latest.kind() == Revision.Kind.ROWS) {
      write(latest, NOTHING_COVERED); // A turn's history looks past its rows.
      latest = null;
    }
    write(
        latest != null
            ? latest
            : new Chunk(
                Revision.Kind.AMENDED,
                Map.of(),
                0,
                Compressed.EMPTY,
                Compressed.EMPTY,
                Revision.Sources.NONE,
                Compressed.EMPTY,
                null,
                null),
        covered);
  }

  private void write(Chunk chunk, long covered) {
    writer.add(
        List.of(
            new Revision(
                update.key,
                writer.nowMillis(),
                covered,
                writer.intakeEnd(),
                sinceMillis,
                chunk.kind(),
                chunk.destinations(),
                release,
                update.turn.summary(),
                chunk.spans(),
                chunk.facts(),
                chunk.resolved(),
                chunk.sources(),
                chunk.body(),
                chunk.newHistory(),
                chunk.tally())));
  }
}
