package dev.turngate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A database that several nodes write at once. A writer locks the traces and sessions that it is
 * about to change, by name and in order; deletions and migrations lock all.
 */
final class Postgres implements Engine {
  private static final int CONNECTIONS = 12;
  private static final long ALL = 0x7475726E67617465L;

  private final HikariDataSource pool;
  private final ChangeFeed feed;

  Postgres(PostgresUrl url, Watches watches) throws IOException, SQLException {
    url.source().getConnection().close(); // Its errors say more than the pool's.
    var config = new HikariConfig();
    config.setDataSource(url.source());
    config.setPoolName("store");
    config.setMaximumPoolSize(CONNECTIONS);
    config.setMinimumIdle(1);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(3000);
    // A node that freezes must not keep its locks.
    config.setConnectionInitSql("SET idle_in_transaction_session_timeout = '2min'");
    pool = new HikariDataSource(config);
    try {
      migrate();
    } catch (IOException | SQLException e) {
      pool.close();
      throw e;
    }
    feed = new ChangeFeed(url, watches);
  }

  private void migrate() throws IOException, SQLException {
    long version =
        write(
            database -> {
              database.lockAll();
              database.script("CREATE TABLE IF NOT EXISTS migrations (version bigint PRIMARY KEY)");
              long found =
                  Objects.requireNonNull(database.number("SELECT max(version) FROM migrations"));
              database.script(
                  Migrations.after(found, "postgres", "INSERT INTO migrations VALUES (%d);"));
              return found;
            });
    Migrations.check(version, "The PostgreSQL store");
  }

  @Override
  public Connection connect(boolean readOnly) throws SQLException {
    return pool.getConnection();
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public String orderedJoin() {
    return "JOIN";
  }

  @Override
  public String unindexed(String column) {
    return column;
  }

  /** The best plan for a read depends on how common its words are. */
  @Override
  public String begin(boolean readOnly) {
    return readOnly
        ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL plan_cache_mode = force_custom_plan"
        : "BEGIN ISOLATION LEVEL READ COMMITTED";
  }

  @Override
  public <T> T write(Writing<T> work) throws SQLException {
    try (var database = new Database(this, false)) {
      return database.transaction(() -> work.run(database));
    }
  }

  @Override
  public void lock(Database database, @Nullable Collection<String> names) throws SQLException {
    if (names == null) {
      database.forEach("SELECT pg_advisory_xact_lock(?)", row -> {}, ALL);
    } else {
      long[] keys =
          names.stream()
              .mapToLong(name -> Hashing.farmHashFingerprint64().hashString(name, UTF_8).asLong())
              .sorted()
              .toArray();
      database.forEach("SELECT pg_advisory_xact_lock_shared(?)", row -> {}, ALL);
      database.forEach(
          "SELECT pg_advisory_xact_lock(key) FROM unnest(?) AS key", row -> {}, (Object) keys);
    }
  }

  /** Writers cannot see each other's rows, so a sequence keeps them apart. */
  @Override
  public @Nullable Long freeRef(Database database, long first, long end) throws SQLException {
    return database.number(
        "SELECT free FROM (SELECT ? + nextval('turn_refs') % ? AS free) AS next WHERE NOT EXISTS (SELECT 1 FROM turns WHERE ref = free)",
        first, end - first);
  }

  @Override
  public String isAmong(String column) {
    return column + " = ANY (translate(?, '[]', '{}')::bigint[])";
  }

  @Override
  public String runId() {
    return "('turn_' || encode(trace_id, 'hex') || '_' || lpad(to_hex(span_id), 16, '0'))::bytewise";
  }

  @Override
  public TextIndex index() {
    return new PostgresIndex();
  }

  @Override
  public void publish(Database database, List<Watches.Notification> notifications)
      throws SQLException {
    ChangeFeed.publish(database, notifications);
  }

  @Override
  public long usedBytes(Database database) throws SQLException {
    return Objects.requireNonNull(database.number("SELECT sum(bytes) FROM sizes"));
  }

  /** The server's own vacuum clears the dead rows. */
  @Override
  public void scrub() {}

  @Override
  public void tidy(long maxBytes) throws SQLException {
    write(ChangeFeed::forgetOld);
  }

  @Override
  public void close() {
    feed.close();
    pool.close();
  }
}
