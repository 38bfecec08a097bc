package dev.turngate.api;

import dev.turngate.export.ExporterRunner;
import dev.turngate.store.ErasedTurns;
import dev.turngate.store.SessionStore;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the running gateway does for its operator. */
public interface Operator {
  /**
   * The disk.
   *
   * @param used bytes, by what uses them
   * @param secondsLeft until senders are refused, at the present rate; infinite if nothing is
   *     filling
   * @param shortage what is full, if senders are being refused
   */
  record Space(
      Map<String, Long> used,
      long maxJournalBytes,
      long freeBytes,
      long minFreeBytes,
      double secondsLeft,
      @Nullable String shortage) {}

  String version();

  /** Returns where this node takes OTLP over HTTP, or null if it does not. */
  @Nullable URI receiver();

  /** Whether the API has a port of its own. */
  boolean servesApiApart();

  Space space() throws IOException;

  List<ExporterRunner> runners();

  @Nullable SessionStore store();

  /** Returns how many items it dropped. */
  long dropBacklog(ExporterRunner runner) throws IOException, InterruptedException;

  /** Reads the configuration again, and returns the sections whose change takes a restart. */
  List<String> reload() throws IOException, InterruptedException;

  /** Takes what has been erased out of this node's parked files. */
  void applyErasures() throws IOException;

  /**
   * Returns the longest that the journals keep a span once every exporter has it, or null if Kafka
   * decides that.
   */
  @Nullable Duration journalsKeep();

  /**
   * Whether a route hides this pair of metadata from the store, which then cannot find all its
   * turns.
   */
  boolean hidesFromStore(String key, String value);

  /** Returns the exporters that may have been sent some of these turns. */
  Set<String> mayHave(ErasedTurns erased);

  /** Throws if there is no room for a backup. */
  void checkBackup() throws IOException;

  void backUp(OutputStream zip) throws IOException;
}
