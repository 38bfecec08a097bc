package dev.turngate.http;

import java.util.concurrent.Executor;
import java.util.function.Predicate;

/**
 * Sends paths to an endpoint. Each mount names its workers and memory, so that reads cannot starve
 * ingest.
 */
public record Mount(
    Predicate<String> methods,
    Predicate<String> paths,
    Endpoint endpoint,
    Executor workers,
    Budget budget) {
  /** Takes its paths with any method. */
  public Mount(Predicate<String> paths, Endpoint endpoint, Executor workers, Budget budget) {
    this(method -> true, paths, endpoint, workers, budget);
  }
}
