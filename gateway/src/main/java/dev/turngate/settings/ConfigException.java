package dev.turngate.settings;

/**
 * A mistake in the configuration or in an option. The message has the file, the line, the key and
 * the remedy.
 */
public final class ConfigException extends RuntimeException {
  public ConfigException(String message) {
    super(message.replaceAll("\\p{Cc}", "?"));
  }
}
