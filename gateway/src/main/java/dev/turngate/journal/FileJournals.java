package dev.turngate.journal;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.io.Closer;
import dev.turngate.otlp.Slice;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The journals of a gateway on one machine, with a folder for each partition. */
public final class FileJournals implements Journals {
  /** The name of the file in the turn journal's folder that holds the {@link #secret}. */
  public static final String SECRET_FILE = "secret";

  private final ListMultimap<Stage, FileJournal> journals =
      MultimapBuilder.enumKeys(Stage.class).arrayListValues().build();
  private final Partitioner partitioner;
  private final Slice secret;

  /** Refuses a folder that a newer release wrote, without changing it. */
  public static void checkFormat(Path folder) throws IOException {
    for (Stage stage : Stage.values()) {
      for (Path partition : PartitionFolders.list(folder, stage)) {
        FileJournal.checkFormat(partition);
      }
    }
  }

  /** A folder that has more partitions than are wanted keeps them. */
  public FileJournals(Path folder, int wantedPartitions, long capBytes, MeterRegistry meters)
      throws IOException {
    int partitions = Math.max(wantedPartitions, PartitionFolders.list(folder, Stage.INTAKE).size());
    try {
      for (Stage stage : Stage.values()) {
        for (int i = 0; i < (stage == Stage.FOLLOW ? 1 : partitions); i++) {
          journals.put(
              stage,
              new FileJournal(
                  PartitionFolders.of(folder, stage, i), capBytes / partitions, meters));
        }
        Gauge.builder("turngate.journal.size", () -> bytes(stage))
            .description("Bytes that the journal keeps on disk")
            .baseUnit("bytes")
            .tag("journal", stage.label())
            .register(meters);
      }
      Path first = PartitionFolders.of(folder, Stage.TURNS, 0);
      partitioner =
          Partitioner.open(of(Stage.INTAKE), of(Stage.TURNS), first.resolve("partitions"));
      secret = readOrCreate(first.resolve(SECRET_FILE));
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

  /** Returns a journal's partitions. */
  public List<FileJournal> of(Stage stage) {
    return journals.get(stage);
  }

  @Override
  public CompletableFuture<?> accept(List<Keyed> records) {
    var byPartition = new HashMap<Integer, List<ByteBuffer>>();
    for (Keyed each : records) {
      byPartition
          .computeIfAbsent(partitioner.partitionOf(each.key()), partition -> new ArrayList<>())
          .add(each.record());
    }
    var appends = new ArrayList<CompletableFuture<?>>();
    byPartition.forEach(
        (partition, own) -> appends.add(of(Stage.INTAKE).get(partition).append(own)));
    return CompletableFuture.allOf(appends.toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public boolean isLocal() {
    return true;
  }

  @Override
  public Closeable join(Stage stage, String consumer, Owner owner) throws IOException {
    var taken = Closer.create();
    try {
      for (int i = 0; i < of(stage).size(); i++) {
        int partition = i;
        taken.register(owner.take(wanted -> of(wanted).get(partition)));
      }
    } catch (IOException | RuntimeException e) {
      taken.close();
      throw e;
    }
    return taken;
  }

  /** Until the result is closed, no file is deleted. */
  public Closeable pin() {
    var pins = Closer.create();
    journals.values().forEach(journal -> pins.register(journal.pin()));
    return pins;
  }

  @Override
  public int partitions() {
    return of(Stage.INTAKE).size();
  }

  @Override
  public long bytes(Stage stage) {
    long bytes = 0;
    for (FileJournal partition : of(stage)) {
      bytes += partition.end() - partition.start();
    }
    return bytes;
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
