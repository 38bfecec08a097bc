package dev.turngate.config;

import dev.turngate.export.Backoff;
import dev.turngate.export.DebugExporter;
import dev.turngate.export.FileExporter;
import dev.turngate.otlp.Signal;
import dev.turngate.store.PostgresUrl;
import dev.turngate.store.Retention;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@code exporters}. */
final class ExportersSection {
  private static final long DEFAULT_ROTATION_BYTES = 100 << 20;
  private static final int DEFAULT_BACKUPS = 100;

  /** For each thing that only one exporter can have: which has it. */
  private final Map<Object, String> taken = new HashMap<>();

  private ExportersSection() {}

  static List<ExporterConfig> read(Setting section) {
    if (!section.isListed()) {
      return List.of(new ExportersSection().exporter("sessions", section.get("sessions")));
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
    ExporterConfig.Type type =
        switch (name.split("/", 2)[0]) {
          case "sessions" -> sessions(name, setting);
          case "file" -> file(name, setting);
          case "otlp_http" -> otlpHttp(setting);
          case "debug" -> debug(setting);
          default ->
              throw setting.error(
                  "unknown exporter type; allowed: sessions, file, otlp_http, debug");
        };
    Setting retry = setting.get("retry_on_failure").allow("initial_interval", "max_interval");
    return new ExporterConfig(
        name,
        type,
        new Backoff(
            Values.positiveDuration(retry.get("initial_interval"), Backoff.DEFAULT.initial()),
            Values.positiveDuration(retry.get("max_interval"), Backoff.DEFAULT.max())),
        Values.choice(setting.get("when_full"), ExporterConfig.WhenFull.HOLD),
        Values.flag(setting.get("normalize"), false));
  }

  private void claim(Object thing, String what, String name, Setting setting) {
    String holder = taken.putIfAbsent(thing, name);
    if (holder != null) {
      throw setting.error("has the same " + what + " as " + holder);
    }
  }

  private ExporterConfig.Type sessions(String name, Setting setting) {
    claim(
        ExporterConfig.Sessions.class,
        "store",
        name,
        allow(setting, "retention", "url", "user", "password"));
    Setting retention = setting.get("retention").allow("max_age", "max_size");
    return new ExporterConfig.Sessions(
        new Retention(
            Values.positiveDuration(retention.get("max_age"), Retention.FOREVER.maxAge()),
            Values.bytes(retention.get("max_size"), Retention.FOREVER.maxBytes())),
        setting.get("url").isListed() ? postgres(setting) : null);
  }

  /** The error does not quote the URL, which may hold a password. */
  private static PostgresUrl postgres(Setting store) {
    var url =
        new PostgresUrl(
            store.get("url").text().strip(),
            store.get("user").hasValue() ? store.get("user").text() : null,
            store.get("password").hasValue() ? store.get("password").text() : null);
    if (!url.isValid()) {
      throw store
          .get("url")
          .error(
              "expected jdbc:postgresql://HOST:PORT/DATABASE; user and password are keys of their own");
    }
    return url;
  }

  private ExporterConfig.Type file(String name, Setting setting) {
    allow(setting, "path", "rotation", "signals", "normalize");
    Path path = Values.path(setting.get("path"));
    claim(path.toAbsolutePath().normalize(), "file", name, setting.get("path"));
    Setting rotation = setting.get("rotation").allow("max_size", "max_backups");
    long maxBytes = rotation.isListed() ? DEFAULT_ROTATION_BYTES : Long.MAX_VALUE;
    return new ExporterConfig.File(
        new FileExporter.Settings(
            path,
            Values.bytes(rotation.get("max_size"), maxBytes),
            Values.integer(rotation.get("max_backups"), DEFAULT_BACKUPS, 1, 1_000_000),
            signals(setting)));
  }

  private static ExporterConfig.Type otlpHttp(Setting setting) {
    allow(
        setting,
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
        "retry_on_failure",
        "proxy_url",
        "tls",
        "normalize");
    return new ExporterConfig.OtlpHttp(DestinationSection.read(setting, signals(setting)));
  }

  private static ExporterConfig.Type debug(Setting setting) {
    allow(setting, "verbosity", "signals", "normalize");
    return new ExporterConfig.Debug(
        new DebugExporter(
            Values.choice(setting.get("verbosity"), DebugExporter.Verbosity.NORMAL),
            signals(setting)));
  }

  private static Setting allow(Setting exporter, String... keys) {
    return exporter.allow(
        Stream.concat(Stream.of(keys), Stream.of("when_full")).toArray(String[]::new));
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
}
