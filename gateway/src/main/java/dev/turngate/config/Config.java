package dev.turngate.config;

import dev.turngate.access.AccessSettings;
import dev.turngate.assemble.TurnSettings;
import dev.turngate.dialect.Conventions;
import dev.turngate.http.Listener;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A checked configuration. At least one of {@code http} and {@code grpc} is there.
 *
 * @param api where the API and the dashboard listen, if not with {@code http}
 * @param metrics the same for {@code /metrics}
 * @param exporters those that a route names
 * @param unrouted the names of the others, which get nothing
 */
public record Config(
    Path dataDir,
    @Nullable Listener http,
    @Nullable Listener grpc,
    @Nullable Listener api,
    @Nullable Listener metrics,
    AccessSettings auth,
    TurnSettings turns,
    Conventions conventions,
    List<ExporterConfig> exporters,
    List<String> unrouted) {
  /** Whether other machines can reach some part of it. */
  public boolean isExposed() {
    return Stream.of(http, grpc, api, metrics).anyMatch(each -> each != null && !each.isLoopback());
  }
}
