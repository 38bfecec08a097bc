package dev.turngate.config;

import dev.turngate.export.Compression;
import dev.turngate.export.OtlpHttpExporter;
import dev.turngate.export.Trust;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Signal;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads where an {@code otlp_http} exporter sends, and how. */
final class DestinationSection {
  private DestinationSection() {}

  static OtlpHttpExporter.Settings read(Setting exporter, Set<Signal> signals) {
    Map<Signal, URI> urls =
        signals.stream()
            .collect(Collectors.toMap(signal -> signal, signal -> url(exporter, signal)));
    return new OtlpHttpExporter.Settings(
        urls,
        headers(exporter.get("headers")),
        Values.choice(exporter.get("encoding"), Encoding.PROTO),
        Values.choice(exporter.get("compression"), Compression.GZIP),
        Values.positiveDuration(exporter.get("timeout"), Duration.ofSeconds(30)),
        Values.integer(exporter.get("concurrency"), 4, 1, 64),
        Proxies.choose(
            exporter.get("proxy_url"), Objects.requireNonNull(urls.get(Collections.min(signals)))),
        authorities(exporter.get("tls").allow("ca_file").get("ca_file")));
  }

  private static @Nullable Path authorities(Setting setting) {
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

  private static URI url(Setting exporter, Signal signal) {
    Setting exact = exporter.get(signal.label() + "_endpoint");
    if (exact.hasValue()) {
      return url(exact);
    }
    URI base = url(exporter.get("endpoint"));
    // Providers publish the full URL for traces, and people paste it.
    String path = base.getRawPath().replaceFirst("(/v1/traces)?/*$", "") + signal.path();
    String query = base.getRawQuery() == null ? "" : "?" + base.getRawQuery();
    return URI.create(base.getScheme() + "://" + base.getRawAuthority() + path + query);
  }

  /** The error does not quote the URL, which may hold a key. */
  static URI url(Setting setting) {
    String expected = "expected a URL that starts with http:// or https://";
    try {
      var url = new URI(setting.text().strip());
      HttpRequest.newBuilder().uri(url);
      if (url.getUserInfo() != null) {
        throw setting.error("a user and password go in an Authorization header, not in the URL");
      }
      return url;
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw setting.error(expected + ", with a valid host name");
    }
  }

  private static Map<String, String> headers(Setting section) {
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
