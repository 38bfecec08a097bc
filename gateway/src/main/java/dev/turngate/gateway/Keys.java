package dev.turngate.gateway;

import dev.turngate.access.Access;
import dev.turngate.access.AccessSettings;
import dev.turngate.access.ApiKey;
import dev.turngate.access.Grant;
import dev.turngate.access.Scope;
import dev.turngate.config.Config;
import dev.turngate.config.KeyFile;
import dev.turngate.settings.ConfigException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps {@link Access} in step with the key file, and makes the first keys where some are needed.
 */
final class Keys {
  private static final Logger log = LoggerFactory.getLogger(Keys.class);

  final Access access;
  private final KeyFile file;
  private AccessSettings settings;
  private List<ApiKey> stored;
  private String lastMistake = "";

  Keys(Config config) throws IOException {
    file = KeyFile.in(config.dataDir());
    settings = config.auth();
    boolean needed = config.isExposed() && !settings.open() && settings.keys().isEmpty();
    if (needed && file.read().isEmpty()) {
      List<String> project = List.of(Grant.DEFAULT_PROJECT);
      file.add(
          List.of(
              ApiKey.generate(new Grant(project, Set.of(Scope.INGEST))),
              ApiKey.generate(new Grant(project, Set.of(Scope.AGENTS_READ, Scope.METRICS)))));
      log.info("Other machines can reach this gateway, so it made an ingest key and a reading key");
    }
    stored = file.read();
    access = new Access(settings, stored, config.isExposed());
    if (settings.open()) {
      log.warn("auth.open is set: whoever reaches this gateway can send, read and delete");
    } else if (!stored.isEmpty()) {
      log.info("Callers need a key; see {}", file.path());
    }
  }

  synchronized void apply(AccessSettings newSettings) {
    settings = newSettings;
    access.update(settings, stored);
  }

  /** A mistake in the file leaves the keys as they were. */
  synchronized void refresh() {
    try {
      List<ApiKey> keys = file.read();
      lastMistake = "";
      if (!keys.equals(stored)) {
        stored = keys;
        access.update(settings, keys);
        log.info("Read {} keys from {}", keys.size(), file.path());
      }
    } catch (ConfigException e) {
      if (!lastMistake.equals(e.getMessage())) {
        log.error("The keys stay as they were: {}", e.getMessage());
      }
      lastMistake = String.valueOf(e.getMessage());
    }
  }
}
