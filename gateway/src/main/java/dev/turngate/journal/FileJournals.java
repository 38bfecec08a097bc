package dev.turngate.journal;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The journals of a gateway on one machine, a folder each. */
public final class FileJournals implements Journals {
  private final Map<Stage, FileJournal> journals = new EnumMap<>(Stage.class);

  /** Refuses a folder that a newer release wrote, without changing it. */
  public static void checkFormat(Path folder) throws IOException {
    for (Stage stage : Stage.values()) {
      FileJournal.checkFormat(folder.resolve(stage.label()));
    }
  }

  public FileJournals(Path folder, long capBytes, MeterRegistry meters) throws IOException {
    try {
      for (Stage stage : Stage.values()) {
        journals.put(stage, new FileJournal(folder.resolve(stage.label()), capBytes, meters));
      }
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  public FileJournal of(Stage stage) {
    return Objects.requireNonNull(journals.get(stage));
  }

  @Override
  public CompletableFuture<?> accept(List<Keyed> records) {
    return of(Stage.INTAKE).append(records.stream().map(Keyed::record).toList());
  }

  @Override
  public Closeable join(Stage stage, String consumer, Owner owner) throws IOException {
    return owner.take(this::of);
  }

  @Override
  public int partitions() {
    return 1;
  }

  @Override
  public long bytes(Stage stage) {
    return of(stage).end() - of(stage).start();
  }

  @Override
  public @Nullable String trouble() {
    return null;
  }

  @Override
  public void close() throws IOException {
    for (FileJournal journal : journals.values()) {
      journal.close();
    }
  }
}
