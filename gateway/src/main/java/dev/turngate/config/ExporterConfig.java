package dev.turngate.config;

import dev.turngate.export.Backoff;
import dev.turngate.export.DebugExporter;
import dev.turngate.export.FileExporter;
import dev.turngate.export.OtlpHttpExporter;
import dev.turngate.otlp.Signal;
import dev.turngate.store.PostgresUrl;
import dev.turngate.store.Retention;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code exporters}.
 *
 * @param name its key, such as {@code file/archive}
 */
public record ExporterConfig(
    String name, Type type, Backoff backoff, WhenFull whenFull, boolean normalize) {
  /** What becomes of a backlog that would fill the journal. */
  public enum WhenFull {
    HOLD,
    SKIP
  }

  /** The settings that depend on its type. */
  public sealed interface Type {
    /** The signals that it passes on as they come. */
    Set<Signal> forwards();
  }

  /** The session store, in PostgreSQL if it has a URL. */
  public record Sessions(Retention retention, @Nullable PostgresUrl url) implements Type {
    @Override
    public Set<Signal> forwards() {
      return Set.of();
    }
  }

  /** A file of JSON lines. */
  public record File(FileExporter.Settings settings) implements Type {
    @Override
    public Set<Signal> forwards() {
      return settings.signals();
    }
  }

  /** An OTLP/HTTP destination. */
  public record OtlpHttp(OtlpHttpExporter.Settings settings) implements Type {
    @Override
    public Set<Signal> forwards() {
      return settings.urls().keySet();
    }
  }

  /** Standard output. */
  public record Debug(DebugExporter exporter) implements Type {
    @Override
    public Set<Signal> forwards() {
      return exporter.signals();
    }
  }
}
