package dev.turngate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;

/** The numbered SQL files beside this class, which bring a store up to date, each exactly once. */
final class Migrations {
  /** The number of the last file. A new migration needs only its file for each engine. */
  private static final int LATEST =
      (int)
          IntStream.iterate(
                  1,
                  number -> Migrations.class.getResource(file("sqlite", number)) != null,
                  number -> number + 1)
              .count();

  private Migrations() {}

  static void check(long version, String store) throws IOException {
    if (version > LATEST) {
      throw new IOException(
          "%s was written by a newer Turngate (store version %d; this one reads up to %d)"
              .formatted(store, version, LATEST));
    }
  }

  /** What is due, as one script. {@code note} is a statement that records a version. */
  static String after(long version, String engine, String note) {
    var script = new StringBuilder();
    for (long number = version + 1; number <= LATEST; number++) {
      try (InputStream in = Migrations.class.getResourceAsStream(file(engine, number))) {
        script
            .append(new String(Objects.requireNonNull(in).readAllBytes(), UTF_8))
            .append(String.format(Locale.ROOT, note, number));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return script.toString();
  }

  private static String file(String engine, long number) {
    return String.format(Locale.ROOT, "%s/%03d.sql", engine, number);
  }
}
