package dev.turngate.exporters;

import dev.turngate.export.Exporter;
import dev.turngate.export.ExporterContext;
import dev.turngate.export.ExporterSettings;
import dev.turngate.route.Subscription;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.io.IOException;
import java.net.URI;

/**
 * Where one alert is posted.
 *
 * @param condition as it is in the configuration
 * @param dashboard where its readers reach the gateway, without a slash at the end
 */
public record WebhookSettings(
    String name, String condition, String dashboard, URI url, ClientSettings client)
    implements ExporterSettings {
  public static WebhookSettings read(
      String name, String condition, String dashboard, Setting webhook) {
    URI url =
        Values.url(
            webhook
                .allowQuietly("url", "headers", "timeout", "proxy_url", "tls", "retry_on_failure")
                .get("url"));
    return new WebhookSettings(name, condition, dashboard, url, ClientSettings.read(webhook, url));
  }

  @Override
  public Subscription subscription() {
    return new Subscription.Webhook();
  }

  @Override
  public Exporter open(ExporterContext context) throws IOException {
    return new WebhookExporter(this, context.clock());
  }

  @Override
  public String toString() {
    return "a webhook"; // Its URL is often a secret.
  }
}
