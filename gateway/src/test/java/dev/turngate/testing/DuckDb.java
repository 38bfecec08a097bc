package dev.turngate.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;

/** Reads an archive as an analyst does. */
public final class DuckDb {
  private DuckDb() {}

  /**
   * Runs a query over the tables {@code turns}, {@code steps} and {@code scores} in a folder, and
   * returns each row as text.
   */
  public static List<String> query(Path archive, String sql) throws IOException {
    var settings = new Properties();
    settings.put("autoinstall_known_extensions", "false");
    settings.put("threads", "1");
    try (var connection = DriverManager.getConnection("jdbc:duckdb:", settings);
        var statement = connection.createStatement()) {
      for (String table : List.of("turns", "steps", "scores")) {
        Path csv = archive.resolve(table + ".csv");
        if (Files.exists(csv) || Files.exists(archive.resolve(table))) {
          statement.execute(
              "CREATE VIEW %s AS FROM '%s'"
                  .formatted(
                      table, Files.exists(csv) ? csv : archive.resolve(table) + "/*/*.parquet"));
        }
      }
      var rows = new ArrayList<String>();
      try (ResultSet result = statement.executeQuery(sql)) {
        while (result.next()) {
          var row = new StringJoiner(" ");
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            row.add(result.getString(i));
          }
          rows.add(row.toString());
        }
      }
      return rows;
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
