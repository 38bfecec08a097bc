package dev.turngate.journal;

import dev.turngate.otlp.Slice;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The journals of a gateway on one machine, a folder each. */
public final class FileJournals implements Journals {
  /** The name of the file in the turn journal's folder that holds the {@link #secret}. */
  public static final String SECRET_FILE = "secret";

  private final Map<Stage, FileJournal> journals = new EnumMap<>(Stage.class);
  private final Slice secret;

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
      secret = readOrCreate(folder.resolve(Stage.TURNS.label()).resolve(SECRET_FILE));
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private static Slice readOrCreate(Path file) throws IOException {
    if (!Files.exists(file)) {
      byte[] random = new byte[32];
      new SecureRandom().nextBytes(random);
      Disk.replace(file, random);
      Disk.syncFolder(file.resolveSibling("."));
    }
    return Slice.of(Files.readAllBytes(file));
  }

  @Override
  public Slice secret() {
    return secret;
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
