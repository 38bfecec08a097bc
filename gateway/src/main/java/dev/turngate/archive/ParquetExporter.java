package dev.turngate.archive;

import dev.turngate.content.Content;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.export.Exporter;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreEvents;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Tally;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Writes each batch as a few Parquet files, exactly once. A batch's name is saved before its first
 * file appears, and forgotten together with the step past the batch. So a name that is found saved
 * is that of files whose rows are about to come again, and they are deleted first.
 */
record ParquetExporter(Storage storage, Duration linger, int partitions, Clock clock)
    implements Exporter {
  /** Each partition's batch is on the heap, and so are its rows. */
  @Override
  public int batchBytes() {
    return (int) Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 24 / partitions);
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    return new BatchWriter(
        signal == Signal.TRACES ? List.of(Table.TURNS, Table.STEPS) : List.of(Table.SCORES),
        checkpoint);
  }

  private final class BatchWriter implements Sender {
    private final List<Table> tables;
    private final Checkpoint unfinished;

    /** Another try at the same batch replaces its files, so it need not look for them. */
    private List<ExportRecord> failed = List.of();

    BatchWriter(List<Table> tables, Checkpoint unfinished) {
      this.tables = tables;
      this.unfinished = unfinished;
    }

    @Override
    public Receipt send(List<ExportRecord> batch) throws IOException {
      if (unfinished.get().isEmpty()) {
        unfinished.set(TableFiles.newName(clock));
      } else if (!batch.equals(failed)) {
        unfinished.sync();
        for (Table table : tables) {
          storage.delete(table.label(), unfinished.get());
        }
      }
      failed = batch;
      var files = new TableFiles(this::put, unfinished.get());
      long skipped = 0;
      for (ExportRecord record : batch) {
        if (record instanceof Revision revision) {
          addRows(revision, files);
        } else {
          skipped += addScores(record, files);
        }
      }
      files.flush();
      failed = List.of();
      unfinished.set("");
      return new Receipt(skipped, 0, "");
    }

    /** The sync also stops a delivery whose partition has gone to another node. */
    private void put(String path, byte[] content) throws IOException {
      unfinished.sync();
      storage.put(path, content);
    }
  }

  private static void addRows(Revision revision, TableFiles files) throws IOException {
    Tally tally = Objects.requireNonNull(revision.tally());
    var rows =
        new Rows(
            revision.key(),
            revision.summary(),
            tally.hasTop(),
            tally.retracts() ? -1 : 1,
            revision.timeMillis());
    List<Facts> steps = FactsCodec.decode(tally.steps());
    if (tally.turnRow() != Tally.TurnRow.NONE) {
      files.add(
          Table.TURNS,
          tally.turnRow() == Tally.TurnRow.WHOLE ? rows.ofTurn() : rows.ofAddition(steps));
    }
    Map<Long, Item> spans = new HashMap<>();
    Requests.forEach(revision.body().plain(), span -> spans.put(SpanId.of(span), span));
    for (Facts step : steps) {
      Item span = Objects.requireNonNull(spans.get(step.spanId()));
      Content content = tally.retracts() || step.type() == SpanType.OTHER ? null : new Content();
      if (content != null) {
        content.add(new SpanView(span), List.of());
      }
      files.add(Table.STEPS, rows.ofStep(step, new SpanView(span).name(), content));
    }
  }

  /** Returns how many scores the route's privacy has left too little of. */
  private static long addScores(ExportRecord logs, TableFiles files) throws IOException {
    long unreadable = 0;
    for (Item log : Requests.items(logs.body().plain())) {
      Score score = ScoreEvents.read(log);
      if (score == null) {
        unreadable++;
      } else {
        files.add(Table.SCORES, Rows.ofScore(logs.key().project(), score, logs.timeMillis()));
      }
    }
    return unreadable;
  }

  @Override
  public void close() {
    storage.close();
  }
}
