package dev.turngate.archive;

import dev.turngate.export.Exporter;
import dev.turngate.export.ExporterContext;
import dev.turngate.export.ExporterSettings;
import dev.turngate.journal.Disk;
import dev.turngate.route.Subscription;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a {@code parquet} exporter writes: to the folder, or else to the bucket. */
public record ParquetSettings(
    @Nullable Path folder, Bucket.@Nullable Address bucket, Duration interval)
    implements ExporterSettings {
  private static final Pattern S3 =
      Pattern.compile("s3://([a-z\\d][a-z\\d.-]{1,61}[a-z\\d])(?:/+(.*?))?/*");

  public static ParquetSettings read(Setting exporter) {
    Setting path = exporter.get("path");
    Duration interval = Values.positiveDuration(exporter.get("interval"), Duration.ofMinutes(5));
    if (!path.text().contains("://")) {
      ExporterSettings.allow(exporter, "path", "interval");
      return new ParquetSettings(Values.path(path).toAbsolutePath().normalize(), null, interval);
    }
    ExporterSettings.allow(exporter, "path", "interval", "endpoint", "region", "retry_on_failure");
    Matcher parts = S3.matcher(path.text().strip());
    if (!parts.matches()) {
      throw path.error(
          "expected a folder or s3://BUCKET/PREFIX; another server's URL goes in endpoint");
    }
    Setting endpoint =
        exporter.get("endpoint").orVariable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    Setting region = exporter.get("region").orVariable("AWS_REGION", "AWS_DEFAULT_REGION");
    return new ParquetSettings(
        null,
        new Bucket.Address(
            parts.group(1),
            parts.group(2) == null || parts.group(2).isEmpty() ? "" : parts.group(2) + "/",
            endpoint.hasValue() ? Values.url(endpoint) : null,
            region.hasValue()
                ? region.<String>as(
                    text -> text.matches("[\\w-]+") ? text : null, "a region such as eu-west-1")
                : null),
        interval);
  }

  @Override
  public Subscription subscription() {
    return new Subscription.Tables();
  }

  @Override
  public Claim claim() {
    return new Claim("path", Arrays.asList(folder, bucket));
  }

  @Override
  public Exporter open(ExporterContext context) throws IOException {
    if (folder != null && !Files.isWritable(Disk.folder(folder))) {
      throw new IOException("cannot write to " + folder);
    }
    return new ParquetExporter(
        folder == null ? new Bucket(Objects.requireNonNull(bucket)) : new Folder(folder),
        interval,
        context.partitions(),
        context.clock());
  }
}
