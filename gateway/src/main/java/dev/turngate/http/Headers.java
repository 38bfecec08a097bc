package dev.turngate.http;

/** The headers of an HTTP request or a gRPC call. */
public interface Headers {
  /** Returns the header with this lower-case name, or the empty string if it is absent. */
  String header(String name);
}
