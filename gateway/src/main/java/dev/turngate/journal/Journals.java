package dev.turngate.journal;

import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The journals of one gateway or of one cluster, each in partitions. A consumer's partitions are
 * shared out among the nodes that join under its name. In files they never move.
 */
public interface Journals extends Closeable {
  /** What a journal holds. */
  enum Stage {
    INTAKE,
    TURNS,
    /** How far a hosted API has been followed. It always has one partition. */
    FOLLOW;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Records with equal keys go to one partition. */
  record Keyed(Slice key, ByteBuffer record) {
    /**
     * Returns the key of what a project has under an id. It decides where a trace is kept, so it
     * must never change.
     */
    public static Slice key(String project, Slice id) {
      return new ProtoWriter(64).text(1, project).bytes(2, id).slice();
    }
  }

  /** Works on the partitions that this node is given. */
  interface Owner {
    /**
     * Closing the result stops the work, when the partition is taken away.
     *
     * @param partition gives the partition of this number in any journal
     */
    Closeable take(Function<Stage, Journal> partition) throws IOException;
  }

  /**
   * Appends records to the intake journal, and completes once all are durable. If it fails, some
   * may be kept all the same. Either way, their buffers are not read after that.
   */
  CompletableFuture<?> accept(List<Keyed> records);

  /**
   * Whether they are files on this node. Otherwise they are shared, and {@link #accept} may wait
   * for room before it returns.
   */
  boolean isLocal();

  /** Closing the result gives the partitions up. */
  Closeable join(Stage stage, String consumer, Owner owner) throws IOException;

  int partitions();

  /**
   * Returns random bytes that last as long as the journals, are the same on every node, and are
   * known only to those who can read the journals. Call it only for a partition that this node has
   * been given.
   */
  Slice secret();

  /** What it takes on this node's disk. */
  long bytes(Stage stage);

  /** Why nothing can be accepted now, if that is known. */
  @Nullable String trouble();
}
