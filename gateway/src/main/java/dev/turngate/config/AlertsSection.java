package dev.turngate.config;

import dev.turngate.exporters.WebhookSettings;
import dev.turngate.http.Listener;
import dev.turngate.route.Alert;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code alerts}.
 *
 * @param webhooks each alert's webhook is delivered to as an exporter is
 */
record AlertsSection(List<Alert> alerts, List<ExporterConfig> webhooks) {
  /**
   * {@code api} is where the dashboard is served, which links lead to unless there is a {@code
   * public_url}.
   */
  static AlertsSection read(Setting root, @Nullable Listener api) {
    String dashboard =
        root.get("public_url").isListed()
            ? Values.url(root.get("public_url")).toString().replaceFirst("[/#]*$", "")
            : localUrl(api);
    var section = new AlertsSection(new ArrayList<>(), new ArrayList<>());
    for (Setting entry : root.get("alerts").items()) {
      String name =
          entry
              .allow("name", "when", "webhook")
              .get("name")
              .as(
                  text -> text.matches("[\\w.-]{1,64}") ? text : null,
                  "up to 64 letters, digits, _ . and -");
      if (section.alerts.stream().anyMatch(earlier -> earlier.name.equalsIgnoreCase(name))) {
        throw entry.get("name").error("is the same as an earlier alert's");
      }
      Alert alert = entry.get("when").compiled(condition -> new Alert(name, condition));
      section.alerts.add(alert);
      Setting webhook = entry.get("webhook");
      // A webhook that is gone for good must not fill the journal, and so stop the gateway.
      section.webhooks.add(
          new ExporterConfig(
              alert.exporter(),
              WebhookSettings.read(name, entry.get("when").text().strip(), dashboard, webhook),
              ExportersSection.backoff(webhook),
              ExporterConfig.WhenFull.SKIP));
    }
    return section;
  }

  private static String localUrl(@Nullable Listener api) {
    InetSocketAddress address = api == null ? new InetSocketAddress(4318) : api.address();
    return (api == null || api.tls() == null ? "http://" : "https://")
        + NetUtil.toSocketAddressString(
            address.getAddress().isAnyLocalAddress() ? "localhost" : address.getHostString(),
            address.getPort());
  }
}
