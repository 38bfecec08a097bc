package dev.turngate.access;

import java.security.SecureRandom;
import java.util.HexFormat;

/** A secret, and what it grants. */
public record ApiKey(String secret, Grant grant) {
  private static final int RANDOM_BYTES = 24;

  public static ApiKey generate(Grant grant) {
    byte[] random = new byte[RANDOM_BYTES];
    new SecureRandom().nextBytes(random);
    return new ApiKey("tg_" + HexFormat.of().formatHex(random), grant);
  }

  @Override
  public String toString() {
    return "a key for " + grant;
  }
}
