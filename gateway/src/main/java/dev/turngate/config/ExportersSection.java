package dev.turngate.config;

import dev.turngate.export.Backoff;
import dev.turngate.export.Compression;
import dev.turngate.export.FileExporter;
import dev.turngate.export.OtlpHttpExporter;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Signal;
import dev.turngate.store.Retention;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads {@code exporters}. */
final class ExportersSection {
  private static final long DEFAULT_ROTATION_BYTES = 100 << 20;

  /** For each thing that only one exporter can have: which has it. */
  private final Map<Object, String> taken = new HashMap<>();

  private ExportersSection() {}

  static List<ExporterConfig> read(Setting section) {
    if (!section.isListed()) {
      return List.of(new ExporterConfig.Sessions("sessions", Retention.FOREVER));
    }
    var reader = new ExportersSection();
    var exporters = new ArrayList<ExporterConfig>();
    section.entries().forEach((name, setting) -> exporters.add(reader.exporter(name, setting)));
    if (exporters.isEmpty()) {
      throw section.error("lists no exporter; leave the section out to keep sessions");
    }
    return exporters;
  }

  private ExporterConfig exporter(String name, Setting setting) {
    if (!name.matches("[^/]*(/[\\w.-]{1,64})?")) {
      throw setting.error("the name after the / may have up to 64 letters, digits, _ . and -");
    }
    // Its cursor is a file of this name, and some file systems ignore case.
    claim(name.toLowerCase(Locale.ROOT), "name", name, setting);
    return switch (name.split("/", 2)[0]) {
      case "sessions" -> sessions(name, setting);
      case "file" -> file(name, setting);
      case "otlp_http" -> otlpHttp(name, setting);
      default -> throw setting.error("unknown exporter type; allowed: sessions, file, otlp_http");
    };
  }

  private void claim(Object thing, String what, String name, Setting setting) {
    String holder = taken.putIfAbsent(thing, name);
    if (holder != null) {
      throw setting.error("has the same " + what + " as " + holder);
    }
  }

  private ExporterConfig sessions(String name, Setting setting) {
    claim(ExporterConfig.Sessions.class, "store", name, setting.allow("retention"));
    Setting retention = setting.get("retention").allow("max_age", "max_size");
    return new ExporterConfig.Sessions(
        name,
        new Retention(
            Values.positiveDuration(retention.get("max_age"), Retention.FOREVER.maxAge()),
            Values.bytes(retention.get("max_size"), Retention.FOREVER.maxBytes())));
  }

  private ExporterConfig file(String name, Setting setting) {
    setting.allow("path", "rotation", "signals");
    Path path = Values.path(setting.get("path"));
    claim(path.toAbsolutePath().normalize(), "file", name, setting.get("path"));
    Setting rotation = setting.get("rotation").allow("max_size", "max_backups");
    long maxBytes = rotation.isListed() ? DEFAULT_ROTATION_BYTES : Long.MAX_VALUE;
    return new ExporterConfig.File(
        name,
        new FileExporter.Settings(
            path,
            Values.bytes(rotation.get("max_size"), maxBytes),
            Values.integer(rotation.get("max_backups"), Integer.MAX_VALUE, 1, 1_000_000),
            signals(setting)));
  }

  private static ExporterConfig otlpHttp(String name, Setting setting) {
    setting.allow(
        "endpoint",
        "traces_endpoint",
        "logs_endpoint",
        "metrics_endpoint",
        "signals",
        "headers",
        "encoding",
        "compression",
        "timeout",
        "concurrency",
        "retry_on_failure");
    Setting retry = setting.get("retry_on_failure").allow("initial_interval", "max_interval");
    return new ExporterConfig.OtlpHttp(
        name,
        new OtlpHttpExporter.Settings(
            urls(setting),
            headers(setting.get("headers")),
            Values.choice(setting.get("encoding"), Encoding.PROTO),
            Values.choice(setting.get("compression"), Compression.GZIP),
            Values.positiveDuration(setting.get("timeout"), Duration.ofSeconds(30)),
            Values.integer(setting.get("concurrency"), 4, 1, 64)),
        new Backoff(
            Values.positiveDuration(retry.get("initial_interval"), Backoff.DEFAULT.initial()),
            Values.positiveDuration(retry.get("max_interval"), Backoff.DEFAULT.max())));
  }

  private static Set<Signal> signals(Setting exporter) {
    Setting list = exporter.get("signals");
    if (!list.isListed()) {
      return Set.of(Signal.TRACES);
    }
    if (list.items().isEmpty()) {
      throw list.error("needs at least one of traces, logs, metrics");
    }
    return list.items().stream()
        .map(each -> Values.choice(each, Signal.TRACES))
        .collect(Collectors.toSet());
  }

  private static Map<Signal, URI> urls(Setting exporter) {
    return signals(exporter).stream()
        .collect(Collectors.toMap(signal -> signal, signal -> url(exporter, signal)));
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
  private static URI url(Setting setting) {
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
      String value = header.getValue().text().strip();
      try {
        HttpRequest.newBuilder().header(header.getKey(), value);
      } catch (IllegalArgumentException e) {
        throw header
            .getValue()
            .error("this header cannot be set, or its value is not valid in HTTP");
      }
      headers.put(header.getKey(), value);
    }
    return headers;
  }
}
