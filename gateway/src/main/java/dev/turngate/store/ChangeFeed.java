package dev.turngate.store;

import dev.turngate.content.Trees;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries what any node wrote to this node's watches. A notification is too small for it, so it
 * names a row.
 */
final class ChangeFeed implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ChangeFeed.class);
  private static final int WAIT_MILLIS = 250;
  private static final int WAITS_PER_CHECK = 20;

  private final PostgresUrl url;
  private final Watches watches;
  private volatile boolean closed;

  ChangeFeed(PostgresUrl url, Watches watches) throws SQLException {
    this.url = url;
    this.watches = watches;
    Connection first = listen();
    var thread = new Thread(() -> run(first), "store-changes");
    thread.setDaemon(true);
    thread.start();
  }

  static void publish(Database database, List<Watches.Notification> notifications)
      throws SQLException {
    if (!notifications.isEmpty()) {
      database.forEach(
          "WITH made AS (INSERT INTO changes (changes) VALUES (?) RETURNING ref) SELECT pg_notify('turngate', ref::text) FROM made",
          row -> {},
          Trees.JSON.valueToTree(notifications).toString());
    }
  }

  static boolean forgetOld(Database database) throws SQLException {
    return database.script(
        "DELETE FROM changes WHERE ref IN (SELECT ref FROM changes WHERE made < now() - interval '1 minute' FOR UPDATE SKIP LOCKED)");
  }

  private Connection listen() throws SQLException {
    Connection connection = url.source().getConnection();
    try (var statement = connection.createStatement()) {
      statement.execute("LISTEN turngate");
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** Readers who may have missed something are told so, and reconnect. */
  private void run(Connection first) {
    for (boolean again = false; !closed; again = true) {
      try (Connection connection = again ? listen() : first) {
        if (again) {
          watches.endAll(Watch.End.FELL_BEHIND);
        }
        relay(connection);
      } catch (SQLException | IOException e) {
        log.debug("Lost the store's changes", e);
        watches.endAll(Watch.End.FELL_BEHIND);
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      }
    }
  }

  private void relay(Connection connection) throws SQLException, IOException {
    try (var query =
        connection.prepareStatement("SELECT changes FROM changes WHERE ref = ?::bigint")) {
      // A server that has vanished says nothing, so it is asked now and then.
      for (int waits = 1;
          !closed && (waits % WAITS_PER_CHECK != 0 || connection.isValid(5));
          waits++) {
        for (var notification :
            connection.unwrap(PGConnection.class).getNotifications(WAIT_MILLIS)) {
          if (!watches.isEmpty()) {
            query.setString(1, notification.getParameter());
            try (ResultSet row = query.executeQuery()) {
              row.next(); // If it is gone, reading it throws.
              List.of(Trees.JSON.readValue(row.getString(1), Watches.Notification[].class))
                  .forEach(watches::tell);
            }
          }
        }
      }
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
