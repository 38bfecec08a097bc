package dev.turngate.http;

/** The headers of an HTTP request or a gRPC call. */
public interface Headers {
  /** By its name in lower case. Empty when absent. */
  String header(String name);
}
