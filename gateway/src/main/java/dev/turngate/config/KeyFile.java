package dev.turngate.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.access.ApiKey;
import dev.turngate.journal.Disk;
import dev.turngate.settings.ConfigException;
import dev.turngate.settings.Yamls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;

/**
 * The keys that the gateway made itself, kept in the data folder as a list like {@code auth.keys}.
 */
public record KeyFile(Path path) {
  private static final String HEADER =
      "# Whoever reads this file can use these keys. To revoke one, delete its line.\n";

  public static KeyFile in(Path dataDir) {
    return new KeyFile(dataDir.resolve("keys.yaml").toAbsolutePath());
  }

  /** Throws {@link ConfigException} for a mistake in it. */
  public List<ApiKey> read() {
    return Files.exists(path) ? AuthSection.keys(Yamls.load(path, Map.of())) : List.of();
  }

  public void add(List<ApiKey> keys) throws IOException {
    Path folder = Disk.folder(Objects.requireNonNull(path.getParent()));
    var text =
        new StringBuilder(
            Files.exists(path) ? Files.readString(path).stripTrailing() + "\n" : HEADER);
    for (ApiKey key : keys) {
      text.append(
          "- {key: %s, project: [\"%s\"], scopes: %s}\n"
              .formatted(
                  key.secret(),
                  String.join("\", \"", key.grant().projects()),
                  new TreeSet<>(key.grant().scopes())));
    }
    Disk.replace(path, text.toString().getBytes(UTF_8));
    Disk.syncFolder(folder);
  }
}
