package dev.turngate.config;

import dev.turngate.export.Backoff;
import dev.turngate.export.FileExporter;
import dev.turngate.export.OtlpHttpExporter;
import dev.turngate.store.Retention;

/** One entry under {@code exporters}. */
public sealed interface ExporterConfig {
  /** Its key, such as {@code file/archive}. */
  String name();

  default Backoff backoff() {
    return Backoff.DEFAULT;
  }

  /** The session store. */
  record Sessions(String name, Retention retention) implements ExporterConfig {}

  /** A file of JSON lines. */
  record File(String name, FileExporter.Settings settings) implements ExporterConfig {}

  /** An OTLP/HTTP destination. */
  record OtlpHttp(String name, OtlpHttpExporter.Settings settings, Backoff backoff)
      implements ExporterConfig {}
}
