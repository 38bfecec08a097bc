package dev.turngate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Objects;

/** Brings a store up to date with the numbered SQL files beside this class, each exactly once. */
public final class Migrations {
  private static final int LATEST = 1;

  private Migrations() {}

  /** Refuses a store that a newer release wrote, without changing it. */
  public static void checkFormat(Path file) throws IOException {
    if (!Files.exists(file)) {
      return;
    }
    try (var database = new Database(file, true)) {
      long version = version(database);
      if (version > LATEST) {
        throw new IOException(
            "%s was written by a newer Turngate (store version %d; this one reads up to %d)"
                .formatted(file, version, LATEST));
      }
    } catch (SQLException e) {
      throw new IOException("cannot open " + file + ": " + e.getMessage(), e);
    }
  }

  static void apply(Database database) throws IOException, SQLException {
    for (long number = version(database) + 1; number <= LATEST; number++) {
      String sql = read(number) + "\nPRAGMA user_version = " + number + ";";
      database.transaction(
          () -> {
            database.script(sql);
            return sql;
          });
    }
  }

  private static long version(Database database) throws SQLException {
    return Objects.requireNonNull(database.number("PRAGMA user_version"));
  }

  private static String read(long number) throws IOException {
    String name = String.format(Locale.ROOT, "%03d.sql", number);
    try (InputStream in = Objects.requireNonNull(Migrations.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
