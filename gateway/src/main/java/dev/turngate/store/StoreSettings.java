package dev.turngate.store;

import dev.turngate.export.Exporter;
import dev.turngate.export.ExporterContext;
import dev.turngate.export.ExporterSettings;
import dev.turngate.route.Subscription;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the {@code sessions} exporter. The store is in PostgreSQL if it has a URL, and
 * otherwise in the data folder.
 */
public record StoreSettings(Retention retention, @Nullable PostgresUrl url)
    implements ExporterSettings {
  public static StoreSettings read(Setting exporter) {
    ExporterSettings.allow(exporter, "retention", "url", "user", "password");
    Setting retention = exporter.get("retention").allow("max_age", "max_size");
    return new StoreSettings(
        new Retention(
            Values.positiveDuration(retention.get("max_age"), Retention.FOREVER.maxAge()),
            Values.bytes(retention.get("max_size"), Retention.FOREVER.maxBytes())),
        exporter.get("url").isListed() ? postgres(exporter) : null);
  }

  /** The error does not quote the URL, which may hold a password. */
  private static PostgresUrl postgres(Setting exporter) {
    var url =
        new PostgresUrl(
            exporter.get("url").text().strip(),
            exporter.get("user").hasValue() ? exporter.get("user").text() : null,
            exporter.get("password").hasValue() ? exporter.get("password").text() : null);
    if (!url.isValid()) {
      throw exporter
          .get("url")
          .error(
              "expected jdbc:postgresql://HOST:PORT/DATABASE; user and password are keys of their own");
    }
    return url;
  }

  @Override
  public Subscription subscription() {
    return new Subscription.Store();
  }

  @Override
  public Claim claim() {
    return new Claim("store", SessionStore.class);
  }

  @Override
  public Exporter open(ExporterContext context) throws IOException {
    return new StoreExporter(store(context));
  }

  /** The exporter and the API share one store. */
  public SessionStore store(ExporterContext context) throws IOException {
    SessionStore store =
        context.shared(
            SessionStore.class,
            () ->
                new SessionStore(
                    context.dataDir().resolve(SessionStore.FILE), url, context.clock()));
    if (!Objects.equals(store.url, url)) {
      throw new IOException("moving the session store takes a restart");
    }
    return store;
  }
}
