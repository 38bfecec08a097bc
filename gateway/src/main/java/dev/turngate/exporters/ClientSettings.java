package dev.turngate.exporters;

import dev.turngate.settings.Proxies;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings that every client of another server has. */
public record ClientSettings(
    Map<String, String> headers, Duration timeout, @Nullable URI proxy, @Nullable Path caFile) {
  static ClientSettings read(Setting client, URI destination) {
    return new ClientSettings(
        headers(client),
        Values.positiveDuration(client.get("timeout"), Duration.ofSeconds(30)),
        Proxies.choose(client.get("proxy_url"), destination),
        authorities(client));
  }

  @Override
  public String toString() {
    return "a client's settings"; // Its headers hold keys.
  }

  static int concurrency(Setting client) {
    return Values.integer(client.get("concurrency"), 4, 1, 64);
  }

  private static @Nullable Path authorities(Setting client) {
    Setting setting = client.get("tls").allow("ca_file", "insecure").get("ca_file");
    Path file = setting.hasValue() ? Values.readableFile(setting) : null;
    try {
      if (file != null) {
        Trust.only(file);
      }
      return file;
    } catch (IOException e) {
      throw setting.error(String.valueOf(e.getMessage()));
    }
  }

  private static Map<String, String> headers(Setting client) {
    Setting section = client.get("headers");
    Map<String, String> headers = new LinkedHashMap<>();
    for (var header : section.entries().entrySet()) {
      String value =
          header.getValue().hasValue()
              ? header.getValue().text().strip()
              : "\n"; // Unnamed below: the key may be a whole header.
      try {
        HttpRequest.newBuilder().header(header.getKey(), value);
      } catch (IllegalArgumentException e) {
        throw section.error(
            "header "
                + (headers.size() + 1)
                + " cannot be set, or its name or value is not valid in HTTP");
      }
      headers.put(header.getKey(), value);
    }
    return headers;
  }
}
