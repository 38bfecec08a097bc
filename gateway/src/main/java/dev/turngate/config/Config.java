package dev.turngate.config;

import dev.turngate.assemble.TurnSettings;
import dev.turngate.dialect.Conventions;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked configuration. At least one of {@code http} and {@code grpc} is there.
 *
 * @param exporters those that a route names
 * @param unrouted the names of the others, which get nothing
 */
public record Config(
    Path dataDir,
    @Nullable Listener http,
    @Nullable Listener grpc,
    TurnSettings turns,
    Conventions conventions,
    List<ExporterConfig> exporters,
    List<String> unrouted) {

  /** Where a protocol is served, and how long a request's body may take. */
  public record Listener(InetSocketAddress address, Duration readTimeout) {}
}
