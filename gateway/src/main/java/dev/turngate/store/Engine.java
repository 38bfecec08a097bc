package dev.turngate.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All in which SQLite and PostgreSQL differ. The rest of the package writes SQL that both take. */
interface Engine extends AutoCloseable {
  /** Work with a database that may be written. */
  interface Writing<T> {
    T run(Database database) throws SQLException;
  }

  Connection connect(boolean readOnly) throws SQLException;

  /** Whether others use it at the same time: connections are then given back after each use. */
  boolean isShared();

  /**
   * Returns the keywords of a join that reads its left side first, where the planner needs to be
   * told.
   */
  String orderedJoin();

  /**
   * Returns the column in a form that keeps the planner from using an index on it, where that is
   * needed.
   */
  String unindexed(String column);

  String begin(boolean readOnly);

  /** One transaction. */
  <T> T write(Writing<T> work) throws SQLException;

  /**
   * Keeps other writers from the named things until the transaction ends. Null names everything.
   */
  void lock(Database database, @Nullable Collection<String> names) throws SQLException;

  /**
   * A ref that no turn has, from {@code first} up to {@code end}; or null to try the next range.
   */
  @Nullable Long freeRef(Database database, long first, long end) throws SQLException;

  /**
   * Returns a condition that the column has one of the numbers in a parameter, which is a list in
   * JSON.
   */
  String isAmong(String column);

  /** An expression over {@code trace_id} and {@code span_id} for {@link StoredSubagent.Run#id}. */
  String runId();

  /** Returns the index as one connection uses it. */
  TextIndex index();

  /** Tells the watches, on every node, once the transaction has committed. */
  void publish(Database database, List<Watches.Notification> notifications) throws SQLException;

  long usedBytes(Database database) throws SQLException;

  /** Clears what it can of the copies that a deletion has left. */
  void scrub() throws SQLException;

  /** Called about once a second. */
  void tidy(long maxBytes) throws SQLException;

  @Override
  void close() throws SQLException;
}
