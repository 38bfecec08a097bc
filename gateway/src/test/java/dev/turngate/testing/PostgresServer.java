package dev.turngate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A PostgreSQL server, from the programs that {@code pg_config} names. */
public final class PostgresServer extends Service {
  /** PostgreSQL refuses to run as root. */
  private static final boolean IS_ROOT = "root".equals(System.getProperty("user.name"));

  private final Path programs;
  private final AtomicInteger databases = new AtomicInteger();

  public PostgresServer() throws IOException, InterruptedException {
    programs =
        Path.of(
            new String(
                    new ProcessBuilder("pg_config", "--bindir")
                        .start()
                        .getInputStream()
                        .readAllBytes(),
                    UTF_8)
                .strip());
    if (IS_ROOT) {
      setUp(List.of("chown", "nobody", "."));
    }
    setUp(
        program(
            "initdb",
            "-D",
            "data",
            "-U",
            "postgres",
            "-E",
            "UTF8",
            "--auth=trust",
            "--no-sync",
            "--no-locale"));
    start();
  }

  private List<String> program(String name, String... arguments) {
    var command =
        new ArrayList<>(
            IS_ROOT
                ? List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups")
                : List.<String>of());
    command.add(programs.resolve(name).toString());
    command.addAll(List.of(arguments));
    return command;
  }

  /** After a kill, the old server's lock file and shared memory are in the way. */
  @Override
  List<String> command() {
    scratch.folder().resolve("data/postmaster.pid").toFile().delete();
    return program(
        "postgres",
        "-D",
        "data",
        "-h",
        "127.0.0.1",
        "-p",
        Integer.toString(port),
        "-k",
        "",
        "-c",
        "dynamic_shared_memory_type=mmap");
  }

  @Override
  void probe() throws SQLException {
    DriverManager.getConnection(url("postgres")).close();
  }

  private String url(String database) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=postgres";
  }

  /** Returns its URL. */
  public String newDatabase() throws IOException {
    String name = "store" + databases.incrementAndGet();
    try (var connection = DriverManager.getConnection(url("postgres"));
        var statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + name);
      return url(name);
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
