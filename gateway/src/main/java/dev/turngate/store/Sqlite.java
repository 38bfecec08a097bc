package dev.turngate.store;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.turngate.journal.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** A file, with one connection that writes, for any thread in turn. */
final class Sqlite implements Engine {
  private static final int BUSY_TIMEOUT_MILLIS = 10_000;

  /** After a deletion, the gateway's own short reads get this long to finish. */
  private static final Duration SCRUB_PATIENCE = Duration.ofMillis(300);

  private static final Duration SCRUB_PAUSE = Duration.ofMillis(20);

  private final Path file;
  private final Watches watches;
  private final Database writer = new Database(this, false);
  private final ReentrantLock writing = new ReentrantLock(true);

  /** Whether the write-ahead log may hold pages from before a deletion. */
  private boolean logHoldsDeleted;

  /** Touches nothing yet. */
  Sqlite(Path file, Watches watches) {
    this.file = file;
    this.watches = watches;
  }

  /** Refuses a store that a newer release wrote, without changing it. */
  void checkFormat() throws IOException, SQLException {
    if (Files.exists(file)) {
      try (var reader = new Database(this, true)) {
        Migrations.check(version(reader), file.toString());
      }
    }
  }

  Sqlite open() throws IOException, SQLException {
    checkFormat();
    Disk.open(file).close(); // SQLite gives its other files the permissions of this one.
    writer.script("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA secure_delete = ON");
    // The cursor moves once a commit returns, so a commit must outlast a power cut.
    writer.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    writer.script(
        "PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 16777216; PRAGMA temp_store = MEMORY");
    String pending = Migrations.after(version(writer), "sqlite", "PRAGMA user_version = %d;");
    write(database -> database.script(pending));
    return this;
  }

  private static long version(Database database) throws SQLException {
    return Objects.requireNonNull(database.number("PRAGMA user_version"));
  }

  @Override
  public Connection connect(boolean readOnly) throws SQLException {
    var config = new SQLiteConfig();
    config.setReadOnly(readOnly);
    config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
    config.setGetGeneratedKeys(false);
    return config.createConnection("jdbc:sqlite:" + file.toUri());
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public String orderedJoin() {
    return "CROSS JOIN";
  }

  @Override
  public String unindexed(String column) {
    return "+" + column;
  }

  @Override
  public String begin(boolean readOnly) {
    return "BEGIN";
  }

  @Override
  public <T> T write(Writing<T> work) throws SQLException {
    return alone(() -> writer.transaction(() -> work.run(writer)));
  }

  private <T> T alone(Database.Work<T> work) throws SQLException {
    writing.lock();
    try {
      return work.run();
    } finally {
      writing.unlock();
    }
  }

  @Override
  public void lock(Database database, @Nullable Collection<String> names) {}

  @Override
  public @Nullable Long freeRef(Database database, long first, long end) throws SQLException {
    Long last =
        database.number(
            "SELECT ref FROM turns WHERE ref >= ? AND ref < ? ORDER BY ref DESC LIMIT 1",
            first,
            end);
    long next = last == null ? first : last + 1;
    return next < end ? next : null;
  }

  @Override
  public String isAmong(String column) {
    return column + " IN (SELECT value FROM json_each(?))";
  }

  @Override
  public String runId() {
    return "printf('turn_%s_%016x', lower(hex(trace_id)), span_id)";
  }

  @Override
  public TextIndex index() {
    return new SqliteIndex();
  }

  @Override
  public void publish(Database database, List<Watches.Notification> notifications) {
    database.afterCommit(() -> notifications.forEach(watches::tell));
  }

  @Override
  public long usedBytes(Database database) throws SQLException {
    return bytes(database, "page_count - freelist_count");
  }

  private static long bytes(Database database, String pages) throws SQLException {
    return Objects.requireNonNull(
        database.number(
            "SELECT (%s) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
                .formatted(pages)));
  }

  /**
   * Waits a moment for readers, while writes go on. If a reader outlasts that, {@link #tidy} tries
   * again.
   */
  @Override
  public void scrub() throws SQLException {
    long deadline = System.nanoTime() + SCRUB_PATIENCE.toNanos();
    while (!emptyLog() && System.nanoTime() - deadline < 0) {
      Uninterruptibles.sleepUninterruptibly(SCRUB_PAUSE);
    }
  }

  /**
   * Returns false at once if a reader needs the log. Waiting for one here would hold up every
   * write.
   */
  private boolean emptyLog() throws SQLException {
    return alone(
        () -> {
          writer.script("PRAGMA busy_timeout = 0");
          try {
            logHoldsDeleted =
                Objects.requireNonNull(writer.number("PRAGMA wal_checkpoint(TRUNCATE)")) != 0;
            return !logHoldsDeleted;
          } finally {
            writer.script("PRAGMA busy_timeout = " + BUSY_TIMEOUT_MILLIS);
          }
        });
  }

  @Override
  public void tidy(long maxBytes) throws SQLException {
    if (alone(
        () ->
            logHoldsDeleted
                || (bytes(writer, "page_count") > maxBytes
                    && writer.script("PRAGMA incremental_vacuum")))) {
      emptyLog();
    }
  }

  /** Writes one state of the store to a new file, without holding up the writer. */
  void copyTo(Path copy) throws IOException, SQLException {
    Disk.open(copy, StandardOpenOption.TRUNCATE_EXISTING).close();
    try (var reader = new Database(this, true)) {
      reader.update("VACUUM INTO ?", copy.toString());
    }
  }

  @Override
  public void close() throws SQLException {
    alone(
        () -> {
          writer.close();
          return true;
        });
  }
}
