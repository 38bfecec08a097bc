package dev.turngate.exporters;

import dev.turngate.export.Exporter;
import dev.turngate.export.ExporterContext;
import dev.turngate.export.ExporterSettings;
import dev.turngate.normalize.Provider;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Signal;
import dev.turngate.route.Subscription;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where an {@code otlp_http} exporter sends each signal, and how. */
public record OtlpHttpSettings(
    Subscription subscription,
    Map<Signal, URI> urls,
    Encoding encoding,
    Compression compression,
    int concurrency,
    ClientSettings client)
    implements ExporterSettings {
  public static OtlpHttpSettings read(Setting exporter) {
    ExporterSettings.allow(
        exporter,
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
        "normalize",
        "provider");
    Subscription subscription = ExporterSettings.forward(exporter, true).withProvidersScoreApi();
    Encoding encoding = Values.choice(exporter.get("encoding"), Encoding.PROTO);
    Compression compression = Values.choice(exporter.get("compression"), Compression.GZIP);
    checkReadable(exporter, subscription.provider(), encoding, compression);
    Set<Signal> signals = EnumSet.allOf(Signal.class);
    // A provider's API for scores is found from its URL for traces.
    signals.removeIf(
        signal ->
            !subscription.takes(signal)
                && (signal != Signal.TRACES || subscription.scoreApi() == null));
    Map<Signal, URI> urls =
        signals.stream()
            .collect(Collectors.toMap(signal -> signal, signal -> url(exporter, signal)));
    return new OtlpHttpSettings(
        subscription,
        urls,
        encoding,
        compression,
        ClientSettings.concurrency(exporter),
        ClientSettings.read(exporter, Objects.requireNonNull(urls.get(Collections.min(signals)))));
  }

  @Override
  public Exporter open(ExporterContext context) throws IOException {
    return new OtlpHttpExporter(this, context.clock());
  }

  @Override
  public String toString() {
    return "an OTLP destination"; // Its URLs and headers hold keys.
  }

  private static void checkReadable(
      Setting exporter, @Nullable Provider provider, Encoding encoding, Compression compression) {
    if (provider != null && encoding == Encoding.JSON && !provider.readsJson()) {
      throw exporter
          .get("encoding")
          .error(exporter.get("provider").text() + " does not read JSON; use proto");
    }
    if (provider != null && compression == Compression.ZSTD && !provider.readsZstd()) {
      throw exporter
          .get("compression")
          .error(exporter.get("provider").text() + " does not read zstd; use gzip or none");
    }
  }

  private static URI url(Setting exporter, Signal signal) {
    Setting exact = exporter.get(signal.label() + "_endpoint");
    if (exact.hasValue()) {
      return Values.url(exact);
    }
    URI base = Values.url(exporter.get("endpoint"));
    // Providers publish the full URL for traces, and people paste it.
    String path = base.getRawPath().replaceFirst("(/v1/traces)?/*$", "") + signal.path();
    String query = base.getRawQuery() == null ? "" : "?" + base.getRawQuery();
    return URI.create(base.getScheme() + "://" + base.getRawAuthority() + path + query);
  }
}
