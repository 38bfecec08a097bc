package dev.turngate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Objects;

/** The numbered SQL files beside this class, which bring a store up to date, each exactly once. */
final class Migrations {
  private static final int LATEST = 2;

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
      try (InputStream in =
          Migrations.class.getResourceAsStream(
              String.format(Locale.ROOT, "%s/%03d.sql", engine, number))) {
        script
            .append(new String(Objects.requireNonNull(in).readAllBytes(), UTF_8))
            .append(String.format(Locale.ROOT, note, number));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return script.toString();
  }
}
