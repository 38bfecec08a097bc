package dev.turngate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar moves a store into a real PostgreSQL, and serves it from there. */
class StoreCopyCT {
  @TempDir Path folder;

  @Test
  void storeCopy_movesTheWorkedExample_once() throws IOException {
    Files.writeString(
        folder.resolve("c.yaml"),
        """
        receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}
        exporters: {sessions: {url: '%s'}}
        """
            .formatted(Servers.newDatabase()));
    assertThat(Jar.run(folder, 1, "store", "copy", "--config", "c.yaml"))
        .contains("there is no store at");
    Jar.run(
        folder,
        0,
        "restore",
        Path.of("src/test/resources/formats/0.1.0.zip").toAbsolutePath().toString());

    assertThat(Jar.run(folder, 0, "store", "copy", "--config", "c.yaml")).contains("Copied");
    assertThat(Jar.run(folder, 1, "store", "copy", "--config", "c.yaml")).contains("not empty");

    Files.move(folder.resolve("data"), folder.resolve("old"));
    try (var gateway = new Jar(folder, "serve", "--config", "c.yaml")) {
      assertThat(gateway.client().spans("sess_123")).hasSize(24);
    }
  }
}
