package dev.turngate.config;

/** A mistake in the configuration. The message has the file, the line, the key and the remedy. */
public final class ConfigException extends RuntimeException {
  ConfigException(String message) {
    super(message.replaceAll("\\p{Cc}", "?"));
  }
}
