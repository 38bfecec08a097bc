package dev.turngate.config;

import com.google.common.collect.ImmutableMap;
import dev.turngate.archive.ParquetSettings;
import dev.turngate.export.Backoff;
import dev.turngate.export.ExporterSettings;
import dev.turngate.exporters.DebugExporter;
import dev.turngate.exporters.FileExporter;
import dev.turngate.exporters.OtlpGrpcSettings;
import dev.turngate.exporters.OtlpHttpSettings;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import dev.turngate.store.StoreSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads {@code exporters}. */
final class ExportersSection {
  /** Every type of exporter, by its name in the configuration. A new type needs one line here. */
  private static final Map<String, Function<Setting, ExporterSettings>> TYPES =
      ImmutableMap.<String, Function<Setting, ExporterSettings>>builder()
          .put("sessions", StoreSettings::read)
          .put("file", FileExporter.Settings::read)
          .put("otlp_http", OtlpHttpSettings::read)
          .put("otlp_grpc", OtlpGrpcSettings::read)
          .put("parquet", ParquetSettings::read)
          .put("debug", DebugExporter::read)
          .buildOrThrow();

  private static final Map<String, String> COLLECTORS_NAMES =
      Map.of("otlp", "otlp_grpc", "otlphttp", "otlp_http");

  /** For each thing that only one exporter may use, the name of the exporter that does. */
  private final Map<ExporterSettings.Claim, String> claimed = new HashMap<>();

  private ExportersSection() {}

  static List<ExporterConfig> read(Setting section) {
    var reader = new ExportersSection();
    if (!section.isListed()) {
      return List.of(reader.exporter("sessions", section.get("sessions")));
    }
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
    // The exporter's cursor is a file of this name, and some file systems ignore case.
    claim(new ExporterSettings.Claim("name", name.toLowerCase(Locale.ROOT)), name, setting);
    String typeName = name.split("/", 2)[0];
    Function<Setting, ExporterSettings> type =
        TYPES.get(COLLECTORS_NAMES.getOrDefault(typeName, typeName));
    if (type == null) {
      throw setting.error("unknown exporter type; allowed: " + String.join(", ", TYPES.keySet()));
    }
    setting.refuse(
        "sending_queue",
        "is not needed: the journal on disk is every exporter's queue. Remove it; journal.max_size, when_full and concurrency take its place");
    for (String key : List.of("enabled", "max_elapsed_time")) {
      setting
          .get("retry_on_failure")
          .refuse(
              key,
              "is not needed: an exporter retries until it has delivered. Remove it, and see when_full");
    }
    ExporterSettings settings = type.apply(setting);
    claim(settings.claim(), name, setting.get("path").isListed() ? setting.get("path") : setting);
    return new ExporterConfig(
        name,
        settings,
        backoff(setting),
        Values.choice(setting.get("when_full"), ExporterConfig.WhenFull.HOLD));
  }

  static Backoff backoff(Setting exporter) {
    Setting retry = exporter.get("retry_on_failure").allow("initial_interval", "max_interval");
    return new Backoff(
        Values.positiveDuration(retry.get("initial_interval"), Backoff.DEFAULT.initial()),
        Values.positiveDuration(retry.get("max_interval"), Backoff.DEFAULT.max()));
  }

  private void claim(ExporterSettings.@Nullable Claim claim, String name, Setting setting) {
    if (claim != null && claimed.putIfAbsent(claim, name) != null) {
      throw setting.error("has the same " + claim.what() + " as " + claimed.get(claim));
    }
  }
}
