package dev.turngate.config;

import dev.turngate.assemble.TurnSettings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A checked configuration.
 *
 * @param exporters those that a route names
 * @param unrouted the names of the others, which get nothing
 */
public record Config(
    Path dataDir,
    InetSocketAddress http,
    Duration readTimeout,
    TurnSettings turns,
    List<ExporterConfig> exporters,
    List<String> unrouted) {}
