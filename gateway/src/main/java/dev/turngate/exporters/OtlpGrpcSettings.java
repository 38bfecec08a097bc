package dev.turngate.exporters;

import dev.turngate.export.Exporter;
import dev.turngate.export.ExporterContext;
import dev.turngate.export.ExporterSettings;
import dev.turngate.route.Subscription;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.io.IOException;
import java.net.URI;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where an {@code otlp_grpc} exporter sends, and how.
 *
 * @param server its scheme is https for TLS, and it has a port
 */
public record OtlpGrpcSettings(
    Subscription subscription, URI server, boolean gzip, int concurrency, ClientSettings client)
    implements ExporterSettings {
  private static final Pattern ENDPOINT =
      Pattern.compile(
          "(?:(https?)://|dns:///)?(\\[[\\p{XDigit}:.]+]|[a-zA-Z\\d][\\w.-]*)(?::(\\d{1,5}))?/?");

  /** These are the codings that every gRPC server reads. */
  private enum Coding {
    GZIP,
    NONE
  }

  public static OtlpGrpcSettings read(Setting exporter) {
    ExporterSettings.allow(
        exporter,
        "endpoint",
        "tls",
        "signals",
        "headers",
        "compression",
        "timeout",
        "concurrency",
        "retry_on_failure",
        "proxy_url",
        "normalize",
        "provider");
    URI server = server(exporter);
    var client = ClientSettings.read(exporter, server);
    if (!client.headers().entrySet().stream()
        .allMatch(
            header ->
                header.getKey().matches("(?i)(?!.*-bin$)[\\w.-]+")
                    && header.getValue().matches("[ -~]*"))) {
      throw exporter
          .get("headers")
          .error(
              "gRPC takes names of letters, digits, _ . and - that do not end in -bin, and values in ASCII");
    }
    return new OtlpGrpcSettings(
        ExporterSettings.forward(exporter, true),
        server,
        Values.choice(exporter.get("compression"), Coding.GZIP) == Coding.GZIP,
        ClientSettings.concurrency(exporter),
        client);
  }

  /** The error does not quote the endpoint, which may hold a key. */
  private static URI server(Setting exporter) {
    Matcher parts = ENDPOINT.matcher(exporter.get("endpoint").text().strip());
    if (!parts.matches()
        || (parts.group(3) == null
            ? parts.group(1) == null
            : Integer.parseInt(parts.group(3)) > 65535)) {
      throw exporter
          .get("endpoint")
          .error(
              "expected a host and a port, such as collector:4317; a URL with a path is for otlp_http");
    }
    boolean isPlain =
        parts.group(1) == null
            ? Values.flag(exporter.get("tls").get("insecure"), false)
            : parts.group(1).equals("http");
    return URI.create(
        (isPlain ? "http://" : "https://")
            + parts.group(2)
            + ":"
            + Objects.requireNonNullElse(parts.group(3), isPlain ? "80" : "443"));
  }

  @Override
  public Exporter open(ExporterContext context) throws IOException {
    return new OtlpGrpcExporter(this);
  }
}
